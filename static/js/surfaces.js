// A surface is a dialog that opens as a popover, or on phones and coarse pointers as a modal drawer.
import { find, on } from "./dom.js";

const drawers = matchMedia("(max-width: 760px), (pointer: coarse)");
const GAP = 8;
/** @type {WeakMap<HTMLDialogElement, HTMLElement>} */
const invokers = new WeakMap();

/** @param {HTMLDialogElement} surface */
export const isOpen = (surface) => surface.matches("[open], :popover-open");

/**
 * @param {HTMLDialogElement} surface
 * @param {HTMLElement} invoker gets the focus back
 * @param {DOMRect} [beside]
 */
export function open(surface, invoker, beside = invoker.getBoundingClientRect()) {
  if (isOpen(surface)) return;
  invokers.set(surface, invoker);
  invoker.setAttribute("aria-expanded", "true");
  if (drawers.matches || !surface.popover) return surface.showModal();
  surface.showPopover();
  place(surface, beside);
}

/** @param {HTMLDialogElement} surface */
export function close(surface) {
  if (surface.open) surface.close();
  else if (isOpen(surface)) surface.hidePopover();
  returnFocus(surface);
}

/** Below the rectangle if it fits there, else on the side with more room. @param {HTMLElement} surface @param {DOMRect} rect */
function place(surface, rect) {
  surface.style.setProperty("--room", "none");
  const { offsetWidth: width, offsetHeight: height } = surface;
  const below = innerHeight - rect.bottom;
  const down = below > height + 2 * GAP || below > rect.top;
  const edge = Math.max(
    GAP,
    Math.min(GAP + (down ? rect.bottom : innerHeight - rect.top), innerHeight - height - GAP),
  );
  const left = Math.max(GAP, Math.min(rect.left, innerWidth - width - GAP));
  const values = {
    top: down ? edge : null,
    bottom: down ? null : edge,
    left,
    room: innerHeight - edge - GAP,
  };
  for (const [name, pixels] of Object.entries(values)) {
    surface.style.setProperty(`--${name}`, pixels === null ? "auto" : `${pixels}px`);
  }
}

/** @param {HTMLDialogElement} surface */
function returnFocus(surface) {
  const invoker = invokers.get(surface);
  if (!invoker || isOpen(surface)) return;
  invokers.delete(surface);
  invoker.setAttribute("aria-expanded", "false");
  const focused = document.activeElement;
  // A chip goes away with its last comment.
  const target = invoker.isConnected ? invoker : document.querySelector("textarea");
  if (
    focused === document.body ||
    surface.contains(focused) ||
    !(focused instanceof HTMLIFrameElement || focused?.matches("input, textarea"))
  )
    target?.focus();
}

let openAtPress = false;
const surfaceOf = (/** @type {HTMLElement} */ button) => find(`#${button.dataset.opens}`, HTMLDialogElement);

on("pointerdown", "[data-opens]", (button) => {
  openAtPress = isOpen(surfaceOf(button));
});

// The press has already dismissed an open popover, which the click must not open again.
on("click", "[data-opens]", (button, event) => {
  if ((event.detail && openAtPress) || isOpen(surfaceOf(button))) close(surfaceOf(button));
  else open(surfaceOf(button), button);
});

on("click", "dialog [data-closes]", (button) =>
  close(/** @type {HTMLDialogElement} */ (button.closest("dialog"))),
);

on("click", ".surface:modal", (surface, event) => {
  const onBackdrop = event.target === surface && event.clientY < surface.getBoundingClientRect().top;
  if (onBackdrop) close(/** @type {HTMLDialogElement} */ (surface));
});

for (const type of ["close", "toggle"]) {
  document.addEventListener(
    type,
    ({ target }) => target instanceof HTMLDialogElement && returnFocus(target),
    true,
  );
}

// A press in the preview never reaches this page, so the browser would not dismiss a popover for it.
addEventListener("blur", () => {
  if (!(document.activeElement instanceof HTMLIFrameElement)) return;
  for (const surface of document.querySelectorAll("dialog")) if (surface.popover === "auto") close(surface);
});
