// What lies outside the region only has to take the same room, and a long page is mostly outside.
import { childrenOf } from "../page/tree.js";

/** @import { Declarations } from "./scene.js" */

/**
 * Whether an empty box of the same size can stand for the element: none of its children's margins or
 * floats reach out of it, no table measures its content, and nothing refers to SVG in it.
 * @param {Element} element @param {Declarations} declarations
 */
export function isSealed(element, { display = "inline" }) {
  if (!element.clientHeight || element.closest("td, th") || element.querySelector("svg [id]")) return false;
  if (/^(?:flex|grid|flow-root)$/.test(display)) return true;
  return /^(?:block|list-item)$/.test(display) && childrenOf(element).every(isRunningText);
}

/** @param {any} node @returns {boolean} */
function isRunningText(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return true;
  return getComputedStyle(node).display === "inline" && childrenOf(node).every(isRunningText);
}
