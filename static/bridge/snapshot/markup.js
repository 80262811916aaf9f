// An element's HTML, abbreviated for a prompt and free of credentials.
import { host } from "../overlay.js";
import { bounded } from "../workbench.js";
import { holdsSecret, maskAttribute, maskSecrets } from "./secrets.js";

const BUDGET = 3500;
const DEPTH = 5;
const LONGEST_ATTRIBUTE = 200;
const LONGEST_TEXT = 400;
const VOID = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
/** Added by tools, and so not found in the source that the agent searches. */
const TOOL_ATTRIBUTE = /^data-(?:kandev|astro-source)-/;

/** @param {Element} element */
export function markupOf(element) {
  return serialize(element, DEPTH, BUDGET);
}

/** @param {Element} element @param {number} depth @param {number} budget @returns {string} */
function serialize(element, depth, budget) {
  const tag = bounded(element.localName);
  const opening = `<${tag}${attributesOf(element, budget)}>`;
  if (VOID.test(tag)) return opening;
  const closed = !depth || /^(?:script|style)$/.test(tag) || (tag === "textarea" && holdsSecret(element));
  const room = closed ? 0 : budget - opening.length - tag.length;
  return `${opening}${within(room, element.childNodes, (child, left) => serializeChild(child, depth - 1, left))}</${tag}>`;
}

/** @param {Element} element @param {number} budget */
function attributesOf(element, budget) {
  const attributes = [...element.attributes].filter(({ name }) => !TOOL_ATTRIBUTE.test(name));
  return within(budget, attributes, ({ name, value }) => {
    // Utility classes are long, and the best thing to search the source for.
    const most = name === "class" ? LONGEST_TEXT : LONGEST_ATTRIBUTE;
    const shown = escaped(abbreviated(maskAttribute(element, name, value), most));
    return ` ${abbreviated(name, most)}="${shown.replaceAll('"', "&quot;")}"`;
  });
}

/** @param {Node} node @param {number} depth @param {number} budget */
function serializeChild(node, depth, budget) {
  if (node.nodeType === Node.ELEMENT_NODE && node !== host)
    return serialize(/** @type {Element} */ (node), depth, budget);
  if (node.nodeType !== Node.TEXT_NODE) return "";
  return escaped(abbreviated(maskSecrets(String(node.nodeValue)).replace(/\s+/g, " "), LONGEST_TEXT));
}

/**
 * Joins the items' texts until the budget is spent.
 * @template T @param {number} budget @param {Iterable<T>} items @param {(item: T, left: number) => string} write
 */
function within(budget, items, write) {
  let text = "";
  for (const item of items) {
    if (text.length >= budget) return `${text}…`;
    text += write(item, budget - text.length);
  }
  return text;
}

/** @param {string} text @param {number} most */
function abbreviated(text, most) {
  return bounded(text, most) + (text.length > most ? "…" : "");
}

/** @param {string} text */
function escaped(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
