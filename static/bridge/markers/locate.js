// Finds again, in the page as it is now, what a saved capture points at.
import { queryAll } from "../page/tree.js";
import { identityOf } from "../snapshot/identity.js";
import { select } from "../snapshot/selector.js";
import { findText } from "./quote.js";

/** @import { Anchor, Box, CaptureRect, ElementSnapshot } from "../envelopes.js" */
/** @typedef {{element?: Element, range?: Range, place?: Box}} Target `place` is in document coordinates. */

/** A phone's bars and the workbench's own change the height without changing the layout. */
const HEIGHT_SLACK = 120;

/** @param {Anchor} anchor @returns {Target} */
export function locate({ kind, selected_text, text_anchor, element_snapshot, capture_rect }) {
  if (kind === "text") return { range: selected_text ? findText(selected_text, text_anchor) : undefined };
  const element = kind === "element" && element_snapshot ? findElement(element_snapshot) : undefined;
  return element ? { element } : { place: capture_rect ? savedPlace(capture_rect) : undefined };
}

/** @param {ElementSnapshot} saved */
function findElement(saved) {
  const selected = select(saved.selector).filter((element) => element.localName === saved.tag);
  return (
    only(selected.filter((element) => isAlike(element, saved))) ?? edited(selected, saved) ?? moved(saved)
  );
}

/** @param {Element} element @param {ElementSnapshot} saved */
function isAlike(element, saved) {
  const now = identityOf(element);
  if (wording(now) !== wording(saved)) return false;
  return Boolean(wording(now)) || String(now.classes) === String(saved.classes ?? []);
}

/** @param {Partial<ElementSnapshot>} identity */
function wording({ visible_text, accessible_label }) {
  return (visible_text ?? "") + (accessible_label ?? "");
}

/**
 * Its words changed, as they do when feedback is acted on. A selector that counts siblings proves nothing
 * then, and neither does one that now finds other classes.
 * @param {Element[]} selected @param {ElementSnapshot} saved
 */
function edited(selected, saved) {
  const element = only(selected);
  if (!element || saved.selector?.includes(":nth-")) return;
  const named = /[#[][^ ]*$/.test(saved.selector ?? "");
  const kin = saved.classes?.length
    ? saved.classes.some((name) => element.classList.contains(name))
    : !element.classList.length;
  return named || kin ? element : undefined;
}

/** @param {ElementSnapshot} saved */
function moved(saved) {
  return wording(saved)
    ? only(queryAll(CSS.escape(saved.tag)).filter((element) => isAlike(element, saved)))
    : undefined;
}

/** @param {Element[]} elements */
function only(elements) {
  return elements.length === 1 ? elements[0] : undefined;
}

/** @param {CaptureRect} rect */
function savedPlace({ document_x: x, document_y: y, width, height, viewport_width, viewport_height }) {
  const sameView = viewport_width === innerWidth && Math.abs(viewport_height - innerHeight) <= HEIGHT_SLACK;
  return sameView ? { x, y, width, height } : undefined;
}
