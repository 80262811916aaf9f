// An element's computed style, as declarations that give its copy the same layout and look.
import { withProbe } from "../overlay.js";
import { imitation } from "./firefox.js";

/** @import { Declarations } from "./scene.js" */

/** Logical twins of physical properties, and what a still picture cannot show. */
const IGNORED =
  /^(?:--|animation|transition|view-|timeline|scroll-|overscroll|cursor|pointer-|touch-|user-|caret|app-|interest|speak|-webkit-(?:user|tap|locale))|(?:^|-)(?:inline|block)(?:-|$)|-(?:start|end)-(?:start|end)-/;
/** All that matters about an element outside the region: the room that it takes. */
export const LAYOUT =
  /^(?:display|position|top|right|bottom|left|float|clear|(?:m..-)?(?:width|height)|margin|padding|box-sizing|aspect|overflow-[xyw]|border-(?:\w+-(?:width|style)|collapse|spacing)|flex|grid|order|align-(?:c|i|s)|justify|row-gap|column-(?:gap|count|width|span|fill)|break-|font-(?:family|size$|style|weight|stretch|feature|variation|variant-[cln])|line-height|letter|word|white|text-(?:transform|indent|wrap)|tab|hyphens|vertical|writing|direction|list-style-[tp]|counter|content|contain$|caption|zoom|appearance|scrollbar-[wg]|-webkit-(?:line-clamp|box-orient|border-))/;
/** For these `getComputedStyle` gives the outcome of layout, which would not lay out the same way again. */
const RESOLVED =
  /^(?:width|height|top|right|bottom|left|line-height|(?:margin|padding)-\w+|grid-template-[cr]\w+)$/;
const CONTROLS = "input, button, select, textarea, progress, meter";
const SKIN = /^(?:background-(?:color|image)|border-\w+-(?:color|style|width|\w+-radius))$/;

const names = [...getComputedStyle(document.documentElement)].filter((name) => !IGNORED.test(name));
/** @type {Map<RegExp, {name: string, resolved: boolean}[]>} */
const subsets = new Map();
const ALL = /./;

/** @type {Declarations} */
const initial = withProbe("div", (probe) => {
  probe.style.all = "initial";
  return read(probe, "", ALL, {});
});

export function resetDeclarations() {
  return initial;
}

/**
 * What differs from the reset, or with `whole` everything.
 * @param {Element} element @param {{pseudo?: string, only?: RegExp, whole?: boolean}} options
 */
export function declarationsOf(element, { pseudo = "", only = ALL, whole = false }) {
  return read(element, pseudo, only, whole ? {} : initial);
}

/** @param {Element} element @param {string} pseudo @param {RegExp} only @param {Declarations} known */
function read(element, pseudo, only, known) {
  const style = getComputedStyle(element, pseudo);
  const unresolved = pseudo ? undefined : element.computedStyleMap?.();
  const { color } = style;
  const control = element.matches(CONTROLS);
  /** @type {Declarations} */
  const declarations = {};
  for (const { name, resolved } of subset(only)) {
    let value = resolved && unresolved ? precisely(unresolved.get(name)) : style.getPropertyValue(name);
    if (name === "width" ? !unresolved : name.endsWith("-width") && value.includes("."))
      value = roundedUp(value);
    // An outset border is shaded differently when its colour is given outright, as a control's is.
    else if (value === color && name !== "color" && !(control && SKIN.test(name))) value = "currentcolor";
    else if (name === "color-scheme") value = usedScheme(value);
    if (value && value !== known[name]) declarations[name] = value;
  }
  return declarations;
}

/** @param {RegExp} only */
function subset(only) {
  const found =
    subsets.get(only) ??
    names.filter((name) => only.test(name)).map((name) => ({ name, resolved: RESOLVED.test(name) }));
  subsets.set(only, found);
  return found;
}

/** Printed to six digits, thirds no longer fill a row and lines drift. @param {any} value */
function precisely(value) {
  if (value?.unit === "number") return String(value.value);
  return value?.unit === "percent" ? `${value.value}%` : String(value);
}

/** A length is printed to six digits, and a hair less wraps a box's text or thins its border by a pixel. @param {string} length */
function roundedUp(length) {
  return length.endsWith("px") ? `${Number.parseFloat(length) * 1.00001}px` : length;
}

/** An image does not know which scheme the user prefers. @param {string} offered */
function usedScheme(offered) {
  const dark =
    offered.includes("dark") &&
    (!offered.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return dark ? "dark" : "light";
}

/** Holds a copy to the element's present size. @param {Element} element @returns {Declarations} */
export function pinnedSize(element) {
  const style = getComputedStyle(element);
  return { width: roundedUp(style.width), height: style.height, "flex-grow": "0", "flex-shrink": "0" };
}

/**
 * Any declared border or background, even the default one, costs a control its native look.
 * @param {Element} element @returns {Declarations}
 */
export function nativeSkin(element) {
  if (!element.matches(CONTROLS)) return {};
  const pristine = withProbe(element.localName, (probe) => {
    for (const name of ["type", "multiple", "size"]) {
      if (element.hasAttribute(name)) probe.setAttribute(name, String(element.getAttribute(name)));
    }
    probe.toggleAttribute("disabled", element.matches(":disabled"));
    const { color, colorScheme } = getComputedStyle(element);
    Object.assign(probe.style, { color, colorScheme });
    return read(probe, "", SKIN, {});
  });
  const restyled = Object.keys(read(element, "", SKIN, pristine)).length > 0;
  const native = !restyled && { background: "revert", border: "revert", "border-radius": "revert" };
  return { ...native, ...imitation(element, !restyled) };
}

/** Pixels of layout to a CSS pixel: the pixel ratio, unless that is only emulated. */
export function layoutDensity() {
  return withProbe("div", (probe) => {
    probe.style.border = "0.01px solid";
    const thinnest = Number.parseFloat(getComputedStyle(probe).borderTopWidth) * (probe.currentCSSZoom ?? 1);
    return Math.abs(thinnest * devicePixelRatio - 1) < 0.01 ? devicePixelRatio : 1;
  });
}
