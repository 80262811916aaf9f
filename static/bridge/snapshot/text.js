// Everything that a capture says about selected text.
import { captureRect, currentView, inDocument, union } from "../page/geometry.js";
import { boxesOf, flatten, rangeOf, spanOf } from "../page/text.js";
import { elementOf } from "../page/tree.js";
import { bounded, limits } from "../workbench.js";
import { snapshotOf, withoutGaps } from "./element.js";
import { maskSecrets } from "./secrets.js";
import { selectorOf } from "./selector.js";

const CONTEXT = 64;
/** Context is masked before it is cut, so that a credential is not parted from its name. */
const MASKED_CONTEXT = 4096;

/** @param {Range} selected @returns {Promise<object | string>} */
export async function describeText(selected) {
  const flat = flatten(selected.startContainer.getRootNode());
  const [start, end] = trimmed(flat.text, spanOf(flat, selected));
  if (start >= end) return "empty-selection";
  const selectedText = quoteOf(flat.text.slice(start, end));
  if (new Blob([selectedText]).size > limits.text_bytes) return "too-large";
  const range = rangeOf(flat, start, end);
  const boxes = boxesOf(range);
  if (!boxes.length) return "empty-selection";
  const rect = captureRect(union(boxes));
  const textAnchor = {
    start: pointAt(range.startContainer, range.startOffset),
    end: pointAt(range.endContainer, range.endOffset),
    rects: boxes.slice(0, limits.rects).map(inDocument),
    union_rect: inDocument(union(boxes)),
    ...contextOf(flat.text, start, end),
    ...currentView(),
    containing_element: await snapshotOf(elementOf(range.commonAncestorContainer)),
  };
  return { rect, selectedText, textAnchor: withoutGaps(textAnchor) };
}

/** A triple click also selects the white space up to the next block. @param {string} text @param {number[]} span */
function trimmed(text, [start, end]) {
  const selected = text.slice(start, end);
  return [end - selected.trimStart().length, start + selected.trimEnd().length];
}

/** @param {string} text */
export function quoteOf(text) {
  return bounded(maskSecrets(text), Infinity);
}

/** @param {Node} node @param {number} offset */
function pointAt(node, offset) {
  // Text directly in a shadow root has no element to count from, and is found again by its quote.
  const node_path = node.parentElement
    ? [[...node.parentElement.childNodes].indexOf(/** @type {ChildNode} */ (node))]
    : [];
  return { selector: selectorOf(elementOf(node)), node_path, offset };
}

/** @param {string} text @param {number} start @param {number} end */
export function contextOf(text, start, end) {
  const parts = [
    text.slice(Math.max(0, start - MASKED_CONTEXT), start),
    text.slice(start, end),
    text.slice(end, end + MASKED_CONTEXT),
  ];
  const masked = parts.map(quoteOf);
  // The selection's edge has parted a credential from its name.
  if (masked.join("") !== quoteOf(parts.join(""))) return { prefix: "", suffix: "" };
  const [before, , after] = masked.map((part) => part.replace(/\s+/g, " "));
  return { prefix: before.slice(-CONTEXT).replace(/^[\udc00-\udfff]/, ""), suffix: bounded(after, CONTEXT) };
}
