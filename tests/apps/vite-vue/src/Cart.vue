<template>
  <h1 id="cart">Your cart</h1>
</template>
