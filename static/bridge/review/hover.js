// An element is hovered while it is picked with a mouse, and is not when it is looked at again.
import { rulesIn, sheetsOf } from "../screenshot/rules.js";
import { bounded } from "../workbench.js";

const MOST = 200;

/** The properties that hovering sets on the element or on one that it inherits from. @param {Element} element */
export function hoverStylesOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  /** @type {Set<string>} */
  const names = new Set();
  for (const sheet of sheetsOf(root)) {
    for (const rule of rulesIn(sheet)) {
      if (!rule.style?.length || !appliesOnHover(selectorOf(rule), element)) continue;
      for (const name of rule.style) names.add(bounded(name));
    }
  }
  return [...names].slice(0, MOST);
}

/** With the selectors of the rules that it is nested in. @param {any} rule @returns {string} */
function selectorOf(rule) {
  if (!rule) return "";
  const outer = selectorOf(rule.parentRule);
  if (!rule.selectorText) return outer;
  return outer ? rule.selectorText.replaceAll("&", () => `:is(${outer})`) : rule.selectorText;
}

/** @param {string} selector @param {Element} element */
function appliesOnHover(selector, element) {
  const hovered = selector.replace(/(?<!\\):hover\b/g, ":where(*)");
  try {
    return hovered !== selector && element.closest(hovered) !== null;
  } catch {
    // A sheet may hold a selector that `closest` does not take.
    return false;
  }
}
