export default function Cart({ count }) {
  return (
    <main>
      <h1 id="cart">Your cart</h1>
      <p id="total">{count} plants</p>
    </main>
  );
}
