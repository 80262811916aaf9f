import { find } from "./dom.js";

let toastTimer = 0;

/**
 * Shows a failure beside what caused it. Without a text, the server did not answer.
 * @param {Element} near
 * @param {string} [text]
 */
export function showError(near, text = document.body.dataset.offline ?? "") {
  const slot = slotNear(near);
  if (!slot?.parentElement?.checkVisibility({ visibilityProperty: true })) return toast(text, 8000);
  slot.textContent = text;
  slot.scrollIntoView({ block: "nearest" });
}

/** @param {Element} near */
export function clearError(near) {
  slotNear(near)?.replaceChildren();
}

/** @param {Element} element */
function slotNear(element) {
  const scope = element.closest("[data-errors]");
  return [...(scope?.querySelectorAll(".error") ?? [])].find(
    (slot) => slot.closest("[data-errors]") === scope,
  );
}

/** @param {string} text */
export function toast(text, milliseconds = 2000) {
  const box = find("#toast");
  box.hidePopover();
  box.showPopover();
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), milliseconds);
}
