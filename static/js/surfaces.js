// A surface is a dialog that opens as a popover, or on phones and coarse pointers as a modal drawer.
import { find, on } from "./dom.js";
import { toast } from "./errors.js";

const drawers = matchMedia("(max-width: 760px), (pointer: coarse)");
const GAP = 8;
// For a surface whose content is still on its way.
const LIKELY_HEIGHT = 320;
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
  // A menu gives way to what it opens, and hands on its own button.
  const menu = invoker.closest("dialog.menu");
  const owner = (menu instanceof HTMLDialogElement && invokers.get(menu)) || invoker;
  if (menu instanceof HTMLDialogElement) close(menu);
  invokers.set(surface, owner);
  owner.setAttribute("aria-expanded", "true");
  if (drawers.matches || !surface.popover) return surface.showModal();
  surface.showPopover();
  place(surface, beside);
}

/** @param {HTMLDialogElement} surface */
export function close(surface) {
  // A button that was disabled while it worked has dropped the focus.
  const hadFocus = surface.contains(document.activeElement) || document.activeElement === document.body;
  if (surface.open) surface.close();
  else if (isOpen(surface)) surface.hidePopover();
  returnFocus(surface, hadFocus);
}

/** Below the rectangle if it fits there, else on the side with more room. @param {HTMLElement} surface @param {DOMRect} rect */
function place(surface, rect) {
  surface.style.setProperty("--room", "none");
  const { offsetWidth: width, offsetHeight: height } = surface;
  const below = innerHeight - rect.bottom;
  const down = below > Math.max(height, LIKELY_HEIGHT) + 2 * GAP || below > rect.top;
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

/** Unless the user has put the focus elsewhere. @param {HTMLDialogElement} surface */
function returnFocus(surface, hadFocus = surface.contains(document.activeElement)) {
  const invoker = invokers.get(surface);
  if (!invoker || isOpen(surface)) return;
  invokers.delete(surface);
  invoker.setAttribute("aria-expanded", "false");
  // A chip goes away with its last comment.
  const target = invoker.isConnected ? invoker : document.querySelector("textarea");
  if (hadFocus || document.activeElement === document.body) target?.focus();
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

on("accepted", "[data-closes-when-accepted]", (source) => {
  close(/** @type {HTMLDialogElement} */ (source.closest("dialog")));
  if (source.dataset.closesWhenAccepted) toast(source.dataset.closesWhenAccepted);
});

// What was fetched for one opening must not show at the next.
on("htmx:config:request", "[data-opens][hx-target]", (button) => {
  find(String(button.getAttribute("hx-target"))).replaceChildren();
});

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
