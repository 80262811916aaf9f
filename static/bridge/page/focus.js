// Menus close when they lose the focus, and the user goes to the workbench's controls in order to mark one.
import { intercept } from "./events.js";

/** A loss of focus this soon after a press or a key in the page is the page's own affair. */
const GESTURE_MS = 100;

export function hideDepartures() {
  let lastInput = -Infinity;
  intercept("mousedown click keydown", () => {
    lastInput = performance.now();
  });
  /** @param {FocusEvent} event */
  const onBlur = (event) => {
    if (!event.relatedTarget && (!document.hasFocus() || performance.now() - lastInput > GESTURE_MS))
      holdBack(event);
  };
  intercept("blur focusout", onBlur);
}

/** Where the focus went is known only afterwards. If it stayed in the page, the page is told then. @param {FocusEvent} event */
function holdBack(event) {
  const [target] = event.composedPath();
  event.stopImmediatePropagation();
  setTimeout(() => document.hasFocus() && target.dispatchEvent(new FocusEvent(event.type, event)));
}
