// Where a copy needs other styles than its element has, in order to look the same.
import { pinnedSize } from "./declarations.js";
import { isMedia } from "./media.js";
import { scrollBars, unstuck } from "./scrolling.js";

/** @import { Declarations, Scene } from "./scene.js" */

/**
 * @param {Element} element @param {Declarations} declarations @param {Scene} scene
 */
export function corrections(element, declarations, scene) {
  const { documentElement: root, body } = scene.owner;
  const scrollsWindow =
    element === root || (element === body && getComputedStyle(root).overflow === "visible");
  const skippable = declarations["content-visibility"] === "auto";
  return {
    ...(element === root && { isolation: "isolate" }),
    ...(element === scene.groundSource && { background: "none" }),
    ...(scrollsWindow
      ? { overflow: "visible", "scrollbar-gutter": "auto" }
      : scrollBars(element, declarations)),
    ...((isMedia(element) || skippable) && pinnedSize(element)),
    ...(skippable && { "content-visibility": "visible", contain: "content" }),
    ...(dropsMargin(element, declarations) && { "margin-top": "0" }),
    ...(declarations.position === "sticky" && unstuck(element, scene)),
    ...(scene.topLayer.includes(element) && lifted(element, declarations)),
  };
}

/** Without a doctype, the margin above the page's first block is ignored. @param {Element} element @param {Declarations} declarations */
function dropsMargin(element, declarations) {
  const { compatMode, documentElement } = element.ownerDocument;
  if (compatMode !== "BackCompat" || declarations.position) return false;
  const room = element.getBoundingClientRect().top - documentElement.getBoundingClientRect().top;
  return room + 1 < Number.parseFloat(declarations["margin-top"]);
}

/** Out of its place in the tree, a popover has lost its anchor. @param {Element} element @param {Declarations} declarations */
function lifted(element, declarations) {
  if (["transform", "translate", "scale", "rotate"].some((name) => declarations[name]))
    return { "z-index": "0" };
  const { x, y } = element.getBoundingClientRect();
  const place = {
    position: "fixed",
    inset: `${y}px auto auto ${x}px`,
    margin: "0",
    "position-area": "none",
    "place-self": "start",
  };
  return { ...pinnedSize(element), ...place, "z-index": "0" };
}
