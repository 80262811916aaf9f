// A surface is a dialog that opens as a popover, or on phones and coarse pointers as a modal drawer.
import { find, on } from "./dom.js";
import { toast } from "./errors.js";

const drawers = matchMedia("(max-width: 760px), (pointer: coarse)");
const GAP = 8;
// For a surface whose content is still on its way.
const LIKELY_HEIGHT = 320;
/** @type {WeakMap<HTMLDialogElement, HTMLElement>} */
const invokers = new WeakMap();
/** The rectangle that each popover stands beside, and on which side. @type {WeakMap<Element, {rect: DOMRect, down: boolean}>} */
const anchors = new WeakMap();
const growth = new ResizeObserver((entries) => {
  // A frame later, because placing may change the size that is being observed.
  for (const { target } of entries) requestAnimationFrame(() => place(/** @type {HTMLElement} */ (target)));
});

/** @param {HTMLDialogElement} surface */
export const isOpen = (surface) => surface.matches("[open], :popover-open");

/**
 * @param {HTMLDialogElement} surface
 * @param {HTMLElement} invoker gets the focus back
 * @param {DOMRect} [beside]
 */
export function open(surface, invoker, beside) {
  if (isOpen(surface)) return;
  // A menu gives way to what it opens, and hands on its own button.
  const menu = invoker.closest("dialog.menu");
  const owner = (menu instanceof HTMLDialogElement && invokers.get(menu)) || invoker;
  if (menu instanceof HTMLDialogElement) close(menu);
  invokers.set(surface, owner);
  owner.setAttribute("aria-expanded", "true");
  if (drawers.matches || !surface.popover) return surface.showModal();
  surface.showPopover();
  const rect = beside ?? owner.getBoundingClientRect();
  const below = innerHeight - rect.bottom;
  // Below the rectangle if it fits there, else on the side with more room.
  anchors.set(surface, {
    rect,
    down: below > Math.max(fullHeight(surface), LIKELY_HEIGHT) + 2 * GAP || below > rect.top,
  });
  place(surface);
  growth.observe(surface);
}

/** @param {HTMLDialogElement} surface */
export function close(surface) {
  // A button that was disabled while it worked has dropped the focus.
  const hadFocus = surface.contains(document.activeElement) || document.activeElement === document.body;
  if (surface.open) surface.close();
  else if (isOpen(surface)) surface.hidePopover();
  returnFocus(surface, hadFocus);
}

/** With what its body has to scroll. @param {HTMLElement} surface */
function fullHeight(surface) {
  const body = find(".surface-body", HTMLElement, surface);
  return surface.offsetHeight + body.scrollHeight - body.clientHeight;
}

/** @param {HTMLElement} surface */
function place(surface) {
  const anchor = anchors.get(surface);
  if (!anchor || !surface.matches(":popover-open")) return;
  const { rect, down } = anchor;
  const [width, height] = [surface.offsetWidth, fullHeight(surface)];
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

on("keydown", ".menu", (menu, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[String(event.key)];
  const items = /** @type {HTMLElement[]} */ ([...menu.querySelectorAll(".menu-item:not(:disabled)")]);
  if (!step) return;
  event.preventDefault();
  items.at((items.indexOf(event.target) + step) % items.length)?.focus();
});

on("accepted", "[data-closes-when-accepted]", (source) => {
  close(/** @type {HTMLDialogElement} */ (source.closest("dialog")));
  if (source.dataset.closesWhenAccepted) toast(source.dataset.closesWhenAccepted);
});

// What was fetched for one opening must not show at the next.
on("htmx:config:request", "[data-opens][hx-target]", (button) => {
  find(String(button.getAttribute("hx-target"))).replaceChildren();
});

on("click", ".surface:modal", (surface, event) => {
  const { left, top, right, bottom } = surface.getBoundingClientRect();
  const { clientX: x, clientY: y } = event;
  const onBackdrop = event.target === surface && (x < left || x > right || y < top || y > bottom);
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
addEventListener("blur", () => document.activeElement instanceof HTMLIFrameElement && dismissPopovers());
// One that the keyboard has left would hide the control that has the focus.
on(
  "focusin",
  ":focus-visible:not([aria-expanded=true])",
  (control) => control.closest("dialog") ?? dismissPopovers(),
);

function dismissPopovers() {
  for (const surface of document.querySelectorAll("dialog")) if (surface.popover === "auto") close(surface);
}
