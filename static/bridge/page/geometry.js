// Boxes, in CSS pixels of the previewed page's viewport unless they say otherwise.

import { lineage } from "./tree.js";

/** @import { Box, CaptureRect, View } from "../envelopes.js" */

/** @param {Element} element */
export function boxOf(element) {
  return outOfFrames(element.getBoundingClientRect(), element.ownerDocument);
}

/** Converts a box in a nested frame's viewport. @param {Box} box @param {Document} owner @returns {Box} */
export function outOfFrames({ x, y, width, height }, owner) {
  const frame = /** @type {HTMLElement | null | undefined} */ (
    owner !== document ? owner.defaultView?.frameElement : null
  );
  if (!frame) return { x, y, width, height };
  const outer = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scaleX = outer.width / frame.offsetWidth || 0;
  const scaleY = outer.height / frame.offsetHeight || 0;
  const box = {
    x: outer.x + (frame.clientLeft + Number.parseFloat(style.paddingLeft) + x) * scaleX,
    y: outer.y + (frame.clientTop + Number.parseFloat(style.paddingTop) + y) * scaleY,
    width: width * scaleX,
    height: height * scaleY,
  };
  return outOfFrames(box, frame.ownerDocument);
}

/** Where a pointer event happened, as a box of no size. @param {MouseEvent} event */
export function pointOf({ clientX, clientY, view }) {
  return outOfFrames({ x: clientX, y: clientY, width: 0, height: 0 }, view?.document ?? document);
}

/** @param {Box} box @param {Box} point */
export function contains(box, { x, y }) {
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

/** @param {Box[]} boxes @returns {Box} */
export function union(boxes) {
  return boxes.reduce((a, b) => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    const [right, bottom] = [
      Math.max(a.x + a.width, b.x + b.width),
      Math.max(a.y + a.height, b.y + b.height),
    ];
    return { x, y, width: right - x, height: bottom - y };
  });
}

/** @param {Box} a @param {Box} b @returns {Box | null} */
export function intersection(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : null;
}

/** What the viewport and an element's scrolling ancestors leave of a box. @param {Box} box @param {Element} [element] */
export function visiblePart(box, element) {
  let part = intersection({ ...box, width: box.width || 1, height: box.height || 1 }, viewport());
  let position = "static";
  for (const ancestor of lineage(element ?? null)) {
    const style = getComputedStyle(ancestor);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (!part || ancestor.matches("html, body") || (escapes && ancestor.localName !== "iframe")) continue;
    if (style.overflow !== "visible" && ancestor.clientWidth) part = intersection(part, boxOf(ancestor));
    position = style.position;
  }
  return part;
}

/** The viewport without its scroll bars. @returns {Box} */
export function viewport(owner = document) {
  const { clientWidth, clientHeight } = owner.scrollingElement ?? owner.documentElement;
  return { x: 0, y: 0, width: clientWidth, height: clientHeight };
}

/** @param {Box} box @returns {Box} */
export function inDocument(box) {
  return { ...box, x: box.x + scrollX, y: box.y + scrollY };
}

/** @param {Box} box @returns {CaptureRect} */
export function captureRect(box) {
  const { x, y } = inDocument(box);
  return { ...box, document_x: x, document_y: y, ...currentView() };
}

/** @returns {View} */
export function currentView() {
  return {
    scroll_x: scrollX,
    scroll_y: scrollY,
    viewport_width: innerWidth,
    viewport_height: innerHeight,
    device_pixel_ratio: devicePixelRatio,
  };
}
