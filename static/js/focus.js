// A control that is disabled, hidden or removed drops the focus, and a keyboard's user would lose their place.

const CONTAINERS = ["dialog", ".pane", "main"];
/** The control that the keyboard is on, and where to go without it. @type {(Element | null | undefined)[]} */
let places = [];
let wasDisabled = false;

document.addEventListener("focusin", (event) => {
  const control = /** @type {Element} */ (event.target);
  const composer = control.closest(".conversation")?.querySelector("#composer-text");
  const around = CONTAINERS.map((selector) => control.closest(selector));
  places = control.matches(":focus-visible") ? [control, composer, ...around] : [];
  wasDisabled = false;
});

document.addEventListener("pointerdown", () => (places = []));

new MutationObserver(() => {
  const [control] = places;
  if (control?.matches(":disabled")) wasDisabled = true;
  if (document.activeElement !== document.body || !document.hasFocus()) return;
  const place = places.find((element) => element?.checkVisibility({ visibilityProperty: true }));
  if (!(place instanceof HTMLElement) || (place === control && !wasDisabled)) return;
  if (place.matches(CONTAINERS.join())) place.tabIndex = -1;
  place.focus({ preventScroll: true });
}).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled", "hidden"] });
