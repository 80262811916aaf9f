<script>
  import Cart from "./Cart.svelte";

  let path = $state(location.pathname);
  let count = $state(0);

  function follow(event) {
    event.preventDefault();
    history.pushState(null, "", event.currentTarget.href);
    path = location.pathname;
  }
</script>

<a href="/cart" onclick={follow}>Cart</a>
{#if path === "/cart"}
  <Cart />
{:else}
  <h1 id="title">Welcom to the shop</h1>
  <button id="buy" onclick={() => count++}>Bought {count}</button>
{/if}
