export default function Cart() {
  return (
    <main>
      <h1 id="cart">Your cart</h1>
    </main>
  );
}
