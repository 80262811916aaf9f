// The page's text as one string, and the way between positions in it and DOM ranges.
import { outOfFrames } from "./geometry.js";
import { documentOf } from "./tree.js";

/** @typedef {{text: string, nodes: Text[], starts: number[]}} Flat */

const UNREAD = "script, style, noscript, textarea, title";

/** @param {Node} root @returns {Flat} */
export function flatten(root) {
  /** @type {Flat} */
  const flat = { text: "", nodes: [], starts: [] };
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (node.parentElement?.matches(UNREAD)) continue;
    flat.nodes.push(node);
    flat.starts.push(flat.text.length);
    flat.text += node.data;
  }
  return flat;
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
