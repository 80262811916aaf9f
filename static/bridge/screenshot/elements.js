// Copies the page's elements into XHTML, flattening shadow roots and freezing their present state.
import { host } from "../overlay.js";
import { childrenOf } from "../page/tree.js";
import { holdsSecret } from "../snapshot/secrets.js";
import { corrections } from "./corrections.js";
import { declarationsOf, LAYOUT, nativeSkin, pinnedSize } from "./declarations.js";
import { showsAsText } from "./firefox.js";
import { imageFor, isMedia } from "./media.js";
import { isSealed } from "./outside.js";
import { escaped, RESET, tag } from "./scene.js";
import { scrolledBoxes } from "./scrolling.js";
import { isTemplate, svgAttributes } from "./svg.js";

/** @import { Declarations, Scene } from "./scene.js" */

const XHTML = "http://www.w3.org/1999/xhtml";
const REFERRED_TO = "linearGradient, radialGradient, pattern, mask, marker, filter";
const TOP_LAYER = ":modal, :popover-open";
/** Tags that lay out or paint in a way that CSS does not describe. The rest become `div`. */
const SPECIAL =
  /^(?:br|wbr|input|button|select|option|optgroup|textarea|progress|meter|fieldset|legend|details|summary|ol|ul|li|table|t[dhr]|tbody|thead|tfoot|col|colgroup|ruby|rt)$/;
const ATTRIBUTES = new Set(
  "type value min max low high optimum step size rows cols wrap multiple placeholder label open colspan rowspan span start reversed lang dir".split(
    " ",
  ),
);
const TEXT = /^(?:color|opacity|font-|content$|letter|text-(?:transform|shadow)|-webkit-text-fill)/;

/** @param {Scene} scene */
export function copyPage(scene) {
  let markup = copyElement(scene.owner.documentElement, scene);
  // The order of opening is unknown; a popover is usually the later. The list grows as it is read.
  scene.topLayer.sort((a, b) => Number(b.matches(":modal")) - Number(a.matches(":modal")));
  for (const element of scene.topLayer) markup += backdrop(element, scene) + copyElement(element, scene);
  return markup + [...scene.sprites.values()].join("");
}

/** @param {Element} element @param {Scene} scene @returns {string} */
function copyElement(element, scene) {
  const shows = scene.shows(element);
  // A slot or a gradient has no box by which to tell whether it shows.
  const boxless = !element.getClientRects().length || element.closest(REFERRED_TO);
  const only = shows || boxless ? undefined : LAYOUT;
  return (element.namespaceURI === XHTML ? copyHtml : copyForeign)(element, only, scene);
}

/** @param {Element} element @param {RegExp | undefined} only @param {Scene} scene */
function copyHtml(element, only, scene) {
  const declarations = declarationsOf(element, { only });
  const hollow = only && isSealed(element, declarations);
  Object.assign(declarations, corrections(element, declarations, scene), hollow && pinnedSize(element));
  const pseudos = pseudoClasses(element, declarations, only, scene);
  const scrolled = scrolledBoxes(element, declarations);
  const own = scene.classFor({ ...declarations, ...nativeSkin(element), ...scrolled?.outer });
  const classes = [RESET, own, ...(scene.parts.get(element) ?? []), ...(scrolled ? [] : pseudos)];
  const attributes = { xmlns: XHTML, class: classes.join(" ") };
  if (isMedia(element)) return tag("img", { ...attributes, ...(only ? {} : imageFor(element, scene)) });
  const content = hollow ? "" : copyChildren(element, scene);
  const inner = scrolled
    ? tag("div", { class: [scene.classFor(scrolled.inner), ...pseudos].join(" ") }, content)
    : content;
  const name = SPECIAL.test(element.localName) ? element.localName : "div";
  return tag(name, { ...htmlAttributes(element), ...attributes }, inner);
}

/** SVG and MathML. @param {Element} element @param {RegExp | undefined} only @param {Scene} scene */
function copyForeign(element, only, scene) {
  const name = element.localName.replace(/[^\w-]/g, "-");
  const attributes = { ...svgAttributes(element, scene), xmlns: element.namespaceURI };
  if (isTemplate(element)) return tag(name, attributes, copyChildren(element, scene));
  const declarations = declarationsOf(element, { only });
  // Not every browser reports the attribute as a style.
  if (element.hasAttribute("transform")) declarations.transform ??= "revert-layer";
  const styled = { ...attributes, style: null, class: `${RESET} ${scene.classFor(declarations)}` };
  return tag(name, styled, copyChildren(element, scene));
}

/** @param {Element} element @param {Scene} scene @returns {string} */
function copyChildren(element, scene) {
  if (element.localName === "textarea") return escaped(shownValue(element));
  if (/^(?:script|style|noscript)$/.test(element.localName)) return "";
  return childrenOf(element)
    .map((child) => copyNode(child, scene))
    .join("");
}

/** @param {any} node @param {Scene} scene */
function copyNode(node, scene) {
  if (node.nodeType === Node.TEXT_NODE) return escaped(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE || node === host) return "";
  if (node.namespaceURI === XHTML && getComputedStyle(node).display === "none")
    return hiddenSymbols(node, scene);
  if (!node.matches(TOP_LAYER)) return copyElement(node, scene);
  scene.topLayer.push(node);
  return "";
}

/** Icon sprites are kept in hidden elements. @param {Element} element @param {Scene} scene */
function hiddenSymbols(element, scene) {
  const sprites = [...element.querySelectorAll("svg:has(symbol)")];
  return sprites.map((svg) => tag("div", { hidden: "" }, copyElement(svg, scene))).join("");
}

/** @param {Element} element @param {Declarations} declarations @param {RegExp | undefined} only @param {Scene} scene */
function pseudoClasses(element, declarations, only, scene) {
  /** @param {string} pseudo @param {{only?: RegExp, whole?: boolean}} options */
  const classFor = (pseudo, options) =>
    scene.classFor(declarationsOf(element, { pseudo, ...options }), pseudo);
  const generated = ["::before", "::after"].filter(
    (pseudo) => !/^(?:none|normal)$/.test(getComputedStyle(element, pseudo).content),
  );
  const worded = [
    ...(declarations.display?.includes("list-item") ? ["::marker"] : []),
    ...(element.hasAttribute("placeholder") ? ["::placeholder"] : []),
  ];
  return [
    ...generated.map((pseudo) => classFor(pseudo, { only })),
    ...worded.map((pseudo) => classFor(pseudo, { only: TEXT, whole: true })),
  ];
}

/** @param {any} element */
function htmlAttributes(element) {
  /** @type {Record<string, string | null>} */
  const attributes = {};
  for (const name of element.getAttributeNames())
    if (ATTRIBUTES.has(name)) attributes[name] = element.getAttribute(name);
  if (element.localName === "input" && element.matches(":not([type=submit], [type=reset]), [value]"))
    attributes.value = shownValue(element);
  if (showsAsText(element)) attributes.type = "text";
  if (element.checked === true) attributes.checked = "";
  if (element.selected === true) attributes.selected = "";
  if (element.matches(":disabled")) attributes.disabled = "";
  return attributes;
}

/** A password is hidden even while the page reveals it. @param {any} field @returns {string} */
function shownValue(field) {
  return field.matches(":read-write, [readonly]") && holdsSecret(field)
    ? "•".repeat(field.value.length)
    : field.value;
}

/** @param {Element} element @param {Scene} scene */
function backdrop(element, scene) {
  const declarations = {
    ...declarationsOf(element, { pseudo: "::backdrop" }),
    width: "auto",
    height: "auto",
  };
  return tag("div", { class: `${RESET} ${scene.classFor(declarations)}` });
}
