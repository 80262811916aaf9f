// Element mode: hover, touch, focus or arrow keys choose a candidate.
import { draw, host, place } from "../overlay.js";
import { intercept, PRESSES, swallow } from "../page/events.js";
import { boxOf, captureRect, contains, pointOf, viewport } from "../page/geometry.js";
import { restyle } from "../page/styles.js";
import { deepest, focused, innerRoot, parentOf, queryAll } from "../page/tree.js";
import { snapshotOf } from "../snapshot/element.js";
import { labelOf } from "../snapshot/identity.js";
import { report } from "../workbench.js";

/** @import { Box } from "../envelopes.js" */

const CSS = `* { cursor: crosshair !important; -webkit-touch-callout: none !important; }
:disabled, [aria-disabled="true"], .disabled { pointer-events: auto !important; }`;
const LABEL_HEIGHT = 24;
/** How far a finger may slip and still be tapping. */
const SLIP = 12;

/** @type {Record<string, (element: Element) => Element | null | undefined>} */
const STEPS = {
  ArrowUp: (element) => (element === document.body ? null : parentOf(element)),
  ArrowDown: (element) => shownChildren(element)[0],
  ArrowLeft: (element) => sibling(element, -1),
  ArrowRight: (element) => sibling(element, 1),
};

/** @param {AbortSignal} signal @param {() => void} take @returns {import("./capture.js").Reader} */
export function pickElement(signal, take) {
  /** @type {Element | null} */
  let candidate = null;
  /** @param {Element | null | undefined} element */
  const propose = (element) => {
    if (!element || element === candidate) return;
    candidate = element;
    report("candidate", { label: labelOf(element) });
  };
  // In quirks mode a bare :hover matches only links.
  propose(deepest((root) => [...root.querySelectorAll(":hover:not(html)")].at(-1)) ?? focused());
  restyle(CSS, signal);
  followPointer(signal, propose, take);
  followKeys(signal, propose, take, () => candidate);
  highlight(signal, () => candidate);
  return async () => {
    if (!candidate?.isConnected) return "empty-selection";
    return { rect: captureRect(boxOf(candidate)), element: await snapshotOf(candidate) };
  };
}

/** @param {AbortSignal} signal @param {(element?: Element) => void} propose @param {() => void} take */
function followPointer(signal, propose, take) {
  const foreignFrames = disarmForeignFrames(signal);
  /** @type {Element | undefined} */
  let under;
  /** @type {Box | null} */
  let pressed = null;
  /** @param {PointerEvent} event */
  const onPointer = (event) => {
    const point = pointOf(event);
    const target = elementUnder(event, foreignFrames);
    // A click takes what is outlined, even if the arrow keys moved on from what is under the mouse.
    if (target !== under || event.pointerType === "touch") propose(target);
    under = target;
    if (event.type === "pointerdown") pressed = event.button === 0 && !onScrollBar(event) ? point : null;
    if (event.type !== "pointerup" || !pressed) return;
    if (event.pointerType !== "touch" || Math.hypot(point.x - pressed.x, point.y - pressed.y) < SLIP) take();
    pressed = null;
  };
  intercept("pointermove pointerdown pointerup", onPointer, signal);
  intercept(`${PRESSES} contextmenu selectstart dragstart cancel`, swallow, signal);
}

/** A frame of another origin would keep the pointer's events to itself. @param {AbortSignal} signal */
function disarmForeignFrames(signal) {
  const frames = queryAll("iframe").filter((frame) => !innerRoot(frame));
  for (const frame of frames) {
    const override = frame.animate({ pointerEvents: "none" }, { fill: "forwards" });
    signal.addEventListener("abort", () => override.cancel());
  }
  return frames;
}

/** @param {PointerEvent} event @param {Element[]} foreignFrames */
function elementUnder(event, foreignFrames) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  const frame = foreignFrames.find((each) => target.contains(each) && contains(boxOf(each), pointOf(event)));
  // A slot has no box: the text in it belongs to the host.
  return (
    frame ?? (target.localName === "slot" ? /** @type {ShadowRoot} */ (target.getRootNode()).host : target)
  );
}

/** @param {PointerEvent} event */
function onScrollBar(event) {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight } = /** @type {Element} */ (
    event.composedPath()[0]
  );
  if (!contains(viewport(), pointOf(event))) return true;
  // An inline element has no client box, though Firefox gives it a scroll size.
  if (!clientWidth) return false;
  return (
    (scrollHeight > clientHeight && event.offsetX > clientWidth) ||
    (scrollWidth > clientWidth && event.offsetY > clientHeight)
  );
}

/**
 * @param {AbortSignal} signal @param {(element?: Element | null) => void} propose @param {() => void} take
 * @param {() => Element | null} current
 */
function followKeys(signal, propose, take, current) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.key !== " " && !STEPS[event.key]) return;
    swallow(event);
    if (event.key === " ") return take();
    const from = current();
    propose(from?.isConnected ? STEPS[event.key](from) : document.body);
    current()?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  };
  intercept("keydown", onKey, signal);
  intercept("keyup", (event) => event.key === "Tab" && propose(focused()), signal);
  intercept("focusin", () => propose(focused()), signal);
}

/** @param {Element} element @param {number} step */
function sibling(element, step) {
  const parent = parentOf(element);
  const siblings = parent ? shownChildren(parent) : [];
  return siblings[siblings.indexOf(element) + step];
}

/** @param {Element} element @returns {Element[]} */
function shownChildren(element) {
  return [...(innerRoot(element)?.children ?? []), ...element.children].filter(
    (child) => child !== host && (child.checkVisibility() || getComputedStyle(child).display === "contents"),
  );
}

/** Each frame, because the candidate may scroll or animate. @param {AbortSignal} signal @param {() => Element | null} current */
function highlight(signal, current) {
  const [outline, label] = [draw("outline", signal), draw("label", signal)];
  const paint = () => {
    if (signal.aborted) return;
    const element = current();
    const box = element?.isConnected ? boxOf(element) : null;
    if (element) label.textContent = labelOf(element);
    place(outline, box);
    place(label, box && labelPosition(box, label.offsetWidth));
    requestAnimationFrame(paint);
  };
  paint();
}

/** Above the box, else below it, and always in view. @param {Box} box @param {number} width */
function labelPosition(box, width) {
  const view = viewport();
  const y = box.y >= LABEL_HEIGHT ? box.y - LABEL_HEIGHT : box.y + box.height + 4;
  return {
    x: Math.max(0, Math.min(box.x - 2, view.width - width)),
    y: Math.max(0, Math.min(y, view.height - LABEL_HEIGHT)),
  };
}
