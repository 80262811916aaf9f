<script setup>
import { ref } from "vue";
import Cart from "./Cart.vue";

const count = ref(0);
const hash = ref(location.hash);
addEventListener("hashchange", () => (hash.value = location.hash));
</script>

<template>
  <a href="#/cart">Cart</a>
  <Cart v-if="hash === '#/cart'" />
  <main v-else>
    <h1 id="title">Welcom to the shop</h1>
    <button id="buy" @click="count++">Bought {{ count }}</button>
  </main>
</template>
