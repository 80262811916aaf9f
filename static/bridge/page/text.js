// The page's text as one string, and the way between positions in it and DOM ranges.
import { outOfFrames } from "./geometry.js";
import { documentOf } from "./tree.js";

/** @typedef {{text: string, nodes: Text[], starts: number[]}} Flat */

/** The rendered text, with a line break wherever a block starts or ends. @param {Node} root @param {Flat} flat */
export function flatten(root, flat = { text: "", nodes: [], starts: [] }) {
  for (const node of /** @type {Iterable<any>} */ (root.childNodes)) {
    if (node.nodeType === Node.TEXT_NODE) {
      flat.nodes.push(node);
      flat.starts.push(flat.text.length);
      flat.text += node.data;
    } else if (node.nodeType === Node.ELEMENT_NODE) flattenElement(node, flat);
  }
  return flat;
}

/** @param {Element} element @param {Flat} flat */
function flattenElement(element, flat) {
  const { display } = getComputedStyle(element);
  if (display === "none" || element.matches("textarea, noscript")) return;
  const breaks = element.localName === "br" || !/^(?:inline|contents|ruby)/.test(display);
  if (breaks) endLine(flat);
  flatten(element, flat);
  if (breaks) endLine(flat);
}

/** @param {Flat} flat */
function endLine(flat) {
  const last = flat.nodes.length - 1;
  if (last >= 0 && flat.text.length === flat.starts[last] + flat.nodes[last].length) flat.text += "\n";
}

/** Where a range's text starts and ends. @param {Flat} flat @param {Range} range */
export function spanOf({ nodes, starts }, range) {
  const first = nodes.findIndex((node) => range.intersectsNode(node));
  const last = nodes.findLastIndex((node) => range.intersectsNode(node));
  if (first < 0) return [0, 0];
  return [
    starts[first] + (nodes[first] === range.startContainer ? range.startOffset : 0),
    starts[last] + (nodes[last] === range.endContainer ? range.endOffset : nodes[last].length),
  ];
}

/** @param {Flat} flat @param {number} start @param {number} end */
export function rangeOf({ nodes, starts }, start, end) {
  const first = starts.findLastIndex((position) => position <= start);
  const last = starts.findLastIndex((position) => position < end);
  const range = documentOf(nodes[first]).createRange();
  range.setStart(nodes[first], start - starts[first]);
  range.setEnd(nodes[last], end - starts[last]);
  return range;
}

/** @param {Range} range */
export function boxesOf(range) {
  const owner = documentOf(range.startContainer);
  return [...range.getClientRects()]
    .filter((box) => box.width && box.height)
    .map((box) => outOfFrames(box, owner));
}
