// A `data-key` control answers to Alt+Shift and its letter anywhere, and to the key alone outside a text field.
import { typesLetter } from "../bridge/envelopes.js";
import { find, on } from "./dom.js";

const singleKeys = document.querySelector("#single-keys");
// A form's buttons count too: one Tab too many must not turn the next words into commands.
const TYPING = "textarea, select, input, form:has(textarea) *";

/** @param {string} key @returns {boolean} whether a control answered */
export function pressShortcut(key) {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled, [hidden] *)`);
  if (!(control instanceof HTMLElement) || document.querySelector(":modal")) return false;
  const pane = control.closest(".pane, .conversation");
  if (pane) find(`.tab[data-shows=${pane.id}]`).click();
  control.focus();
  if (control.matches("button")) control.click();
  return true;
}

/** @param {KeyboardEvent} event */
function keyOf(event) {
  const { key, code, altKey, shiftKey, target } = event;
  if (altKey) return shiftKey && !typesLetter(event) ? code.replace("Key", "") : "";
  const typing = target instanceof Element && target.matches(TYPING);
  return typing || localStorage.getItem("single-keys") === "off" ? "" : key.toUpperCase();
}

addEventListener("keydown", (event) => {
  // Autofill sends events that have no key.
  if (!event.key || event.ctrlKey || event.metaKey || event.repeat || event.defaultPrevented) return;
  if (pressShortcut(keyOf(event))) event.preventDefault();
});

singleKeys?.toggleAttribute("checked", localStorage.getItem("single-keys") !== "off");
on("change", "#single-keys", (box) =>
  localStorage.setItem("single-keys", box.matches(":checked") ? "on" : "off"),
);
