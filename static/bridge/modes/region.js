// Screenshot mode: a rectangle of the viewport, dragged or steered with the arrow keys.
import { draw, host, mount, place } from "../overlay.js";
import { intercept, PRESSES, swallow } from "../page/events.js";
import { captureRect, intersection, pointOf, union, viewport } from "../page/geometry.js";
import { restyle } from "../page/styles.js";
import { queryAll } from "../page/tree.js";
import { report } from "../workbench.js";

/** @import { Box } from "../envelopes.js" */

const CSS = `* { cursor: crosshair !important; touch-action: none !important; }
iframe, embed, object { pointer-events: none !important; }`;
/** A menu that scripts opened on hover stays open while the pointer travels to the region's corner. */
const HOVERS =
  "pointermove pointerover pointerout pointerleave mousemove mouseover mouseout mouseleave touchmove";
const SMALLEST = 8;
const KEY_STEP = 16;

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {AbortSignal} signal @param {() => void} take @returns {import("./capture.js").Reader} */
export function pickRegion(signal, take) {
  // Loaded ahead, so that the page is read in the moment of release.
  const camera = import("../screenshot/screenshot.js");
  const shape = draw("region", signal);
  /** @type {Box | null} */
  let region = null;
  /** @param {Box | null} box */
  const choose = (box) => {
    region = box && intersection(rounded(box), viewport());
    place(shape, region);
  };
  restyle(CSS, signal);
  // A quick drag would still count as a fling, and the browser drops the tap that follows one.
  addEventListener("touchmove", (event) => event.preventDefault(), { capture: true, passive: false, signal });
  keepPopoversOpen(signal);
  followDrag(signal, choose, take);
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!ARROWS[event.key]) return;
    swallow(event);
    choose(steered(region ?? middleOfView(), event));
  };
  intercept("keydown", onKey, signal);
  return async () => {
    if (region && Math.min(region.width, region.height) >= SMALLEST) return photograph(region, camera);
    choose(null);
    return "region-too-small";
  };
}

/** @param {Box} box */
function rounded(box) {
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  return { x, y, width, height };
}

/**
 * A press outside a popover closes it, and no listener can prevent that. A press on its invoker does not,
 * so the drag happens on an invoker that covers the page.
 * @param {AbortSignal} signal
 */
function keepPopoversOpen(signal) {
  const popover = queryAll(":popover-open:not([popover=manual])").at(-1);
  if (popover?.getRootNode() !== document) return;
  const shield = Object.assign(draw("shield", signal, "button"), {
    popoverTargetElement: popover,
    tabIndex: -1,
  });
  // Outside a modal dialog everything is inert.
  mount(popover.closest(":modal") ?? document.documentElement);
  place(shield, viewport());
  signal.addEventListener("abort", () => host.isConnected && mount(document.documentElement));
}

/** @param {AbortSignal} signal @param {(box: Box | null) => void} choose @param {() => void} take */
function followDrag(signal, choose, take) {
  /** @type {Box | null} */
  let corner = null;
  /** @param {PointerEvent} event */
  const onPointer = (event) => {
    if (!event.isPrimary) return;
    if (event.type === "pointerdown" && event.button === 0) {
      corner = pointOf(event);
      // The drag may leave the frame, and what was hovered at its start stays hovered.
      /** @type {Element} */ (event.composedPath()[0]).setPointerCapture(event.pointerId);
    }
    if (!corner) return;
    choose(event.type === "pointercancel" ? null : union([corner, pointOf(event)]));
    if (event.type === "pointerup") take();
    if (event.type === "pointerup" || event.type === "pointercancel") corner = null;
  };
  intercept("pointerdown pointermove pointerup pointercancel", onPointer, signal);
  intercept(`${PRESSES} ${HOVERS} contextmenu selectstart dragstart cancel`, swallow, signal);
}

function middleOfView() {
  const { width, height } = viewport();
  return { x: width / 4, y: height / 4, width: width / 2, height: height / 2 };
}

/** @param {Box} box @param {KeyboardEvent} event */
function steered(box, { key, shiftKey }) {
  const [dx, dy] = ARROWS[key].map((sign) => sign * KEY_STEP);
  if (shiftKey)
    return { ...box, width: Math.max(SMALLEST, box.width + dx), height: Math.max(SMALLEST, box.height + dy) };
  const view = viewport();
  const x = Math.max(0, Math.min(box.x + dx, view.width - box.width));
  return { ...box, x, y: Math.max(0, Math.min(box.y + dy, view.height - box.height)) };
}

/** @param {Box} region @param {Promise<typeof import("../screenshot/screenshot.js")>} camera */
async function photograph(region, camera) {
  report("rendering");
  const rect = captureRect(region);
  const png = await (await camera).screenshot(region);
  return png ? { rect, png } : "too-large";
}
