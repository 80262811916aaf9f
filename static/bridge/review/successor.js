// The element that a capture has become. A marker must be sure of its element; a fix is expected to alter it.
import { locate } from "../markers/locate.js";
import { elementOf } from "../page/tree.js";
import { identityOf } from "../snapshot/identity.js";
import { select } from "../snapshot/selector.js";

/** @import { Anchor, ElementSnapshot } from "../envelopes.js" */

/** The share of letter pairs that two wordings need in common to be versions of each other. */
const ALIKE = 0.5;

/** @param {Anchor} anchor @returns {Element | undefined} */
export function successorOf(anchor) {
  const saved = anchor.text_anchor?.containing_element ?? anchor.element_snapshot;
  if (!saved || anchor.kind === "screenshot") return;
  const { element } = locate({ ...anchor, kind: "element", element_snapshot: saved });
  return element ?? holderOfQuote(anchor) ?? rewritten(saved);
}

/** @param {Anchor} anchor */
function holderOfQuote(anchor) {
  const range = anchor.kind === "text" ? locate(anchor).range : undefined;
  return range && elementOf(range.commonAncestorContainer);
}

/**
 * Where a selector counts siblings, the next one moves up when the element is removed, so the words must
 * still be alike.
 * @param {ElementSnapshot} saved
 */
function rewritten(saved) {
  const [element, another] = select(saved.selector);
  if (!element || another) return;
  if (!saved.selector?.includes(":nth-")) return element;
  const alike = likeness(identityOf(element).visible_text ?? "", saved.visible_text ?? "") >= ALIKE;
  return alike && element.localName === saved.tag ? element : undefined;
}

/** @param {string} first @param {string} second */
function likeness(first, second) {
  const [a, b] = [first, second].map(pairsOf);
  return (2 * [...a].filter((pair) => b.has(pair)).length) / (a.size + b.size);
}

/** @param {string} text */
function pairsOf(text) {
  const letters = [...` ${text.toLowerCase()} `];
  return new Set(letters.slice(1).map((letter, index) => letters[index] + letter));
}
