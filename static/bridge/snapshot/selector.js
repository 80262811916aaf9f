// Selectors that reach through shadow roots and frames, one step for each.
import { attr, finder } from "../../vendor/finder/finder.js";
import { innerRoot } from "../page/tree.js";
import { bounded } from "../workbench.js";
import { maskAttribute } from "./secrets.js";

const STEP = " >>> ";
const LONGEST = 4096;
const NAMING_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa", "id"];
/** Ids that React, Radix and their like make up afresh on each render. */
const GENERATED = /[:«]|^_r_|\d{4}|^(?:radix|headlessui|mui|react-aria|ember)/i;

/** @param {Element} element */
export function selectorOf(element) {
  const selector = steps(element).join(STEP);
  return selector === bounded(selector, LONGEST) ? selector : undefined;
}

/** The elements that a saved selector matches now. @param {string | undefined} selector */
export function select(selector) {
  /** @type {(Document | ShadowRoot)[]} */
  let roots = [document];
  /** @type {Element[]} */
  let found = [];
  try {
    for (const step of selector?.split(STEP) ?? []) {
      found = roots.flatMap((root) => [...root.querySelectorAll(step)]);
      roots = found.flatMap((element) => innerRoot(element) ?? []);
    }
  } catch {
    // An item that was made through the API can hold any text here.
    return [];
  }
  return found;
}

/** @param {Element} element @returns {string[]} */
function steps(element) {
  const root = /** @type {any} */ (element.getRootNode());
  const outer = root === document ? null : (root.host ?? root.defaultView?.frameElement);
  return [...(outer ? steps(outer) : []), byName(element, root) ?? byStructure(element, root)];
}

/** @param {Element} element @param {ParentNode} root */
function byName(element, root) {
  for (const name of NAMING_ATTRIBUTES) {
    const value = element.getAttribute(name);
    if (!value || (name === "id" && GENERATED.test(value))) continue;
    const selector = name === "id" ? `#${CSS.escape(value)}` : `[${name}="${CSS.escape(value)}"]`;
    if (root.querySelectorAll(selector).length === 1) return selector;
  }
}

/** @param {Element} element @param {any} root */
function byStructure(element, root) {
  /** State attributes change as the user works. @param {string} name @param {string} value */
  const usable = (name, value) =>
    attr(name, value) &&
    !/^data-(?:state|kandev)/.test(name) &&
    maskAttribute(element, name, value) === value;
  try {
    return finder(element, { root, attr: usable, timeoutMs: 200 });
  } catch {
    // finder cannot tell a shadow root's child from a like element further down.
    return byPosition(element);
  }
}

/** @param {Element} element @returns {string} */
function byPosition(element) {
  if (element === element.ownerDocument.documentElement) return ":root";
  const position = [...(element.parentNode?.children ?? [])].indexOf(element) + 1;
  return `${element.parentElement ? byPosition(element.parentElement) : ":host"} > :nth-child(${position})`;
}
