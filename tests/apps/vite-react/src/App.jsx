import { useEffect, useState } from "react";
import Cart from "./Cart.jsx";

export default function App() {
  const [path, setPath] = useState(location.pathname);
  const [count, setCount] = useState(0);
  useEffect(() => addEventListener("popstate", () => setPath(location.pathname)), []);

  function follow(event) {
    event.preventDefault();
    history.pushState(null, "", event.currentTarget.href);
    setPath(location.pathname);
  }

  return (
    <>
      <nav>
        <a href="/" onClick={follow}>Home</a>
        <a href="/cart" onClick={follow}>Cart</a>
      </nav>
      {path === "/cart" ? (
        <Cart count={count} />
      ) : (
        <main>
          <h1 id="title">Welcom to the shop</h1>
          <p id="pitch">Plants for every window, delivered in a day.</p>
          <button id="buy" onClick={() => setCount(count + 1)}>Bought {count}</button>
        </main>
      )}
    </>
  );
}
