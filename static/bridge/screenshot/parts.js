// Scroll bars, slider thumbs and first letters have no computed style to read, so their rules are carried over.
import { allRoots } from "../page/tree.js";
import { rulesIn, sheetsOf } from "./rules.js";

/** @import { Scene } from "./scene.js" */

const PART = /^(.*?)(::(?:-webkit-|-moz-|first-l|file-selector|details-content|picker-icon).*)$/s;
/** A comma that is not inside brackets. */
const BETWEEN_SELECTORS = /,(?![^()]*\)|[^[\]]*\])/;

/** The classes that give each element its parts' styles. @param {Scene} scene */
export function partClasses(scene) {
  /** @type {Map<Element, string[]>} */
  const classes = new Map();
  for (const root of allRoots(scene.owner)) {
    for (const { rule, selector, pseudo } of partRules(root)) {
      for (const element of matching(root, selector, pseudo)) {
        const name = scene.classFor(resolved(rule.style, element), pseudo);
        classes.set(element, [...(classes.get(element) ?? []), name]);
      }
    }
  }
  return classes;
}

/** @param {Document | ShadowRoot} root */
function* partRules(root) {
  for (const rule of sheetsOf(root).flatMap((sheet) => [...rulesIn(sheet)])) {
    if (!rule.selectorText?.includes("::")) continue;
    for (const each of rule.selectorText.split(BETWEEN_SELECTORS)) {
      const [, subject, pseudo] = each.trim().match(PART) ?? [];
      if (pseudo) yield { rule, pseudo, selector: unnested(subject.replace(/(^|[\s>+~])$/, "$1*"), rule) };
    }
  }
}

/** @param {string} selector @param {any} rule @returns {string} */
function unnested(selector, { parentRule: parent }) {
  if (!parent) return selector;
  return unnested(
    parent.selectorText ? selector.replaceAll("&", `:is(${parent.selectorText})`) : selector,
    parent,
  );
}

/** Resets aim these rules at every element, of which few have the part. @param {ParentNode} root @param {string} selector @param {string} pseudo */
function matching(root, selector, pseudo) {
  // `:is` forgives a selector that was split in the wrong place.
  const elements = [...root.querySelectorAll(`:is(${selector})`)];
  if (pseudo.includes("scrollbar"))
    return elements.filter((element) => /auto|scroll/.test(getComputedStyle(element).overflow));
  return pseudo.includes("first-l")
    ? elements
    : elements.filter((element) =>
        element.matches("input, textarea, select, progress, meter, details, summary"),
      );
}

/** @param {CSSStyleDeclaration} style @param {Element} element */
function resolved(style, element) {
  const inherited = getComputedStyle(element);
  const variables = [...style.cssText.matchAll(/var\((--[\w-]+)/g)].map(([, name]) => [
    name,
    inherited.getPropertyValue(name) || "initial",
  ]);
  // A shorthand that holds a variable has no longhand values, so the text is split instead.
  const declared = [...style.cssText.matchAll(/([\w-]+): ((?:"(?:\\.|[^"\\])*"|[^;"])*);/g)].map((match) =>
    match.slice(1),
  );
  return Object.fromEntries([...variables, ...declared]);
}
