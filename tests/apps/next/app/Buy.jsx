"use client";
import { useEffect, useState } from "react";

export default function Buy() {
  const [count, setCount] = useState(0);
  const [hydrated, setHydrated] = useState(false);
  useEffect(() => setHydrated(true), []);
  return (
    <button id="buy" disabled={!hydrated} onClick={() => setCount(count + 1)}>Bought {count}</button>
  );
}
