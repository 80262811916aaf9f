// Finds saved text: where it was if that still reads the same, else by its words and those around them.
import { flatten, rangeOf, spanOf } from "../page/text.js";
import { allRoots, documentOf, elementOf } from "../page/tree.js";
import { select } from "../snapshot/selector.js";
import { contextOf, quoteOf } from "../snapshot/text.js";

/** @import { RangePoint, TextAnchor } from "../envelopes.js" */
/** @typedef {{flat: import("../page/text.js").Flat, start: number, end: number}} Match */

/** How many characters of context must agree for the same words to be the same passage. */
const ENOUGH = 4;
/** A quote this long is its own evidence. */
const DISTINCTIVE = 20;
const MOST_MATCHES = 500;

/** @param {string} quote @param {TextAnchor | null | undefined} stored */
export function findText(quote, stored) {
  // The server leaves empty context out.
  const anchor = stored && { ...stored, prefix: stored.prefix ?? "", suffix: stored.suffix ?? "" };
  const saved = anchor ? atSavedPosition(quote, anchor) : undefined;
  const undisturbed =
    saved && anchor && agreement(saved, anchor) >= anchor.prefix.length + anchor.suffix.length;
  const match = undisturbed ? saved : (bestMatch(quote, anchor) ?? saved);
  return match && rangeOf(match.flat, match.start, match.end);
}

/** @param {string} quote @param {TextAnchor} anchor @returns {Match | undefined} */
function atSavedPosition(quote, anchor) {
  const [first, last] = [anchor.start, anchor.end].map(textNodeAt);
  if (!first || !last) return;
  const range = documentOf(first).createRange();
  range.setStart(first, anchor.start.offset);
  range.setEnd(last, anchor.end.offset);
  const flat = flatten(first.getRootNode());
  const [start, end] = spanOf(flat, range);
  return quoteOf(flat.text.slice(start, end)) === quote ? { flat, start, end } : undefined;
}

/** @param {RangePoint} point */
function textNodeAt({ selector, node_path, offset }) {
  /** @type {Node | undefined} */
  let node = select(selector)[0];
  for (const index of node_path) node = node?.childNodes[index];
  return node?.nodeValue && offset <= node.nodeValue.length ? node : undefined;
}

/** @param {string} quote @param {TextAnchor | null | undefined} anchor */
function bestMatch(quote, anchor) {
  const matches = allRoots().flatMap((root) => matchesIn(flatten(root), quote));
  const scored = matches.map((match) => ({ match, score: anchor ? evidence(match, anchor) : 0 }));
  const [best, second] = scored.sort((a, b) => b.score - a.score);
  if (!best || best.score === second?.score) return;
  return best.score >= ENOUGH || quote.length >= DISTINCTIVE ? best.match : undefined;
}

/** White space may differ, as it does after a formatter has run. @param {Match["flat"]} flat @param {string} quote */
function matchesIn(flat, quote) {
  const wanted = quote.replace(/\s/g, "");
  const letters = flat.text.replace(/\s/g, "");
  if (!wanted || !letters.includes(wanted)) return [];
  const positions = Array.from(flat.text.matchAll(/\S/g), (letter) => letter.index);
  /** @type {Match[]} */
  const matches = [];
  for (
    let at = letters.indexOf(wanted);
    at >= 0 && matches.length < MOST_MATCHES;
    at = letters.indexOf(wanted, at + 1)
  ) {
    matches.push({ flat, start: positions[at], end: positions[at + wanted.length - 1] + 1 });
  }
  return matches;
}

/** Being the whole text of the same kind of element also counts. @param {Match} match @param {TextAnchor} anchor */
function evidence(match, anchor) {
  const element = elementOf(rangeOf(match.flat, match.start, match.end).commonAncestorContainer);
  const { tag, visible_text } = anchor.containing_element;
  const sameHolder = element.localName === tag && element.textContent?.trim() === visible_text;
  return agreement(match, anchor) + (sameHolder ? ENOUGH : 0);
}

/** How many characters next to the match are as they were. @param {Match} match @param {TextAnchor} anchor */
function agreement({ flat, start, end }, anchor) {
  const { prefix, suffix } = contextOf(flat.text, start, end);
  const [now, then] = [prefix, anchor.prefix].map((text) => text.split("").reverse().join(""));
  return commonLength(now, then) + commonLength(suffix, anchor.suffix);
}

/** @param {string} a @param {string} b */
function commonLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
