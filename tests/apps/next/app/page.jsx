import { cookies } from "next/headers";
import Link from "next/link";
import Buy from "./Buy.jsx";

async function join(form) {
  "use server";
  (await cookies()).set("member", form.get("name"));
}

export default async function Home() {
  const member = (await cookies()).get("member")?.value;
  return (
    <main>
      <h1 id="title">Welcom to the shop</h1>
      <Link href="/cart">Cart</Link>
      <Buy />
      <form action={join}>
        <input name="name" aria-label="Name" />
        <button>Join</button>
      </form>
      <p>Our members</p>
      <p id="member">{member}</p>
    </main>
  );
}
