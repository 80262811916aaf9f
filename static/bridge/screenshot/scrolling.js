// Nothing in an image is scrolled, so the copy's content is moved by as much as the page's was.
import { lineage, parentOf, queryAll } from "../page/tree.js";

/** @import { Declarations, Scene } from "./scene.js" */

const ARRANGING = "flex-flow grid gap place-items place-content columns padding".split(" ");

/** How far each sticky element is from where it would otherwise be. @param {Document} owner */
export function stickyOffsets(owner) {
  const sticky = queryAll("*", owner).filter(
    (element) => element.ownerDocument === owner && getComputedStyle(element).position === "sticky",
  );
  const stuck = sticky.map((element) => element.getBoundingClientRect());
  // An animation overrides a style without a change to the DOM, and ends before the next paint.
  const releases = sticky.map((element) => element.animate({ inset: "auto" }, { fill: "forwards" }));
  const free = sticky.map((element) => element.getBoundingClientRect());
  for (const release of releases) release.cancel();
  return new Map(sticky.map((element, n) => [element, [stuck[n].x - free[n].x, stuck[n].y - free[n].y]]));
}

/** @param {Element} element @param {Scene} scene @returns {Declarations} */
export function unstuck(element, { stickyOffsets }) {
  const carrier = [...lineage(parentOf(element))].find((ancestor) => stickyOffsets.has(ancestor));
  const carried = (carrier && stickyOffsets.get(carrier)) ?? [0, 0];
  const [x, y] = (stickyOffsets.get(element) ?? carried).map(
    (shift, axis) => (shift - carried[axis]) / (element.currentCSSZoom ?? 1),
  );
  return { position: "relative", inset: `${y}px auto auto ${x}px`, isolation: "isolate" };
}

/**
 * An image always gets bars that take room. The copy has them only where the page does.
 * @param {any} element @param {Declarations} declarations @returns {Declarations}
 */
export function scrollBars(element, declarations) {
  if (!/auto|scroll/.test(declarations["overflow-x"] + declarations["overflow-y"])) return {};
  const style = getComputedStyle(element);
  const across =
    element.offsetHeight -
    element.clientHeight -
    element.clientTop -
    Number.parseFloat(style.borderBottomWidth);
  const down =
    element.offsetWidth -
    element.clientWidth -
    Number.parseFloat(style.borderLeftWidth) -
    Number.parseFloat(style.borderRightWidth);
  const [x, y] = [across, down].map((room) => (room > 2 ? "scroll" : "hidden"));
  return { "overflow-x": x, "overflow-y": y, "scrollbar-gutter": "auto" };
}

/**
 * A scrolled element becomes a window and, inside it, a shifted box that arranges the children.
 * @param {Element} element @param {Declarations} declarations
 * @returns {{outer: Declarations, inner: Declarations} | undefined}
 */
export function scrolledBoxes(element, declarations) {
  const { scrollTop, scrollLeft, clientWidth, clientHeight, offsetWidth, offsetHeight } =
    /** @type {HTMLElement} */ (element);
  if ((!scrollTop && !scrollLeft) || element === element.ownerDocument.scrollingElement) return;
  if (element.matches("input, textarea, select")) return;
  const style = getComputedStyle(element);
  const [top, left] = [style.paddingTop, style.paddingLeft].map(Number.parseFloat);
  const holdsPositioned = declarations.position || declarations.transform || declarations.contain;
  return {
    outer: {
      display: style.display.startsWith("inline") ? "inline-block" : "block",
      "box-sizing": "border-box",
      width: `${exactly(offsetWidth, element, "width")}px`,
      height: `${exactly(offsetHeight, element, "height")}px`,
      "min-width": "0",
      "min-height": "0",
      "max-width": "none",
      "max-height": "none",
      flex: "none",
      "align-content": "normal",
      "justify-items": "normal",
    },
    inner: {
      ...Object.fromEntries(ARRANGING.map((name) => [name, "inherit"])),
      "place-content": style.placeContent,
      "justify-items": style.justifyItems,
      display: style.display.match(/flex|grid/)?.[0] ?? "flow-root",
      position: holdsPositioned ? "relative" : "static",
      "box-sizing": "border-box",
      width: `${clientWidth}px`,
      height: `${clientHeight}px`,
      margin: `${-scrollTop - top}px ${scrollLeft - Number.parseFloat(style.paddingRight)}px 0 ${-scrollLeft - left}px`,
    },
  };
}

/** Offset sizes are whole numbers; the bounding box has the fraction, unless a transform scales it. @param {number} rounded @param {Element} element @param {"width" | "height"} side */
function exactly(rounded, element, side) {
  const measured = element.getBoundingClientRect()[side];
  return Math.abs(measured - rounded) < 1 ? measured : rounded;
}
