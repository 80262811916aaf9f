// Text typed into a `data-keep` field survives a reload.
import { on } from "./dom.js";

const keyOf = (/** @type {HTMLElement} */ field) => `kept:${field.dataset.keep}`;

/** @param {HTMLTextAreaElement} field */
export function keep(field) {
  if (field.value === field.defaultValue) forget(field);
  else localStorage.setItem(keyOf(field), field.value);
}

/** @param {HTMLElement} field */
export const forget = (field) => localStorage.removeItem(keyOf(field));

function restore() {
  for (const field of document.querySelectorAll("textarea")) {
    const untouched = field.dataset.keep && field.value === field.defaultValue && !field.dataset.restored;
    if (untouched) field.value = localStorage.getItem(keyOf(field)) ?? field.value;
    field.dataset.restored = "yes";
  }
}

on("input", "[data-keep]", (field) => keep(/** @type {HTMLTextAreaElement} */ (field)));
document.addEventListener("htmx:after:swap", restore);
restore();
