// Copies the page's elements into XHTML, flattening shadow roots and freezing their present state.
import { host } from "../overlay.js";
import { holdsSecret } from "../snapshot/secrets.js";
import { declarationsOf, LAYOUT, nativeSkin, pinnedSize } from "./declarations.js";
import { imageFor, isMedia } from "./media.js";
import { escaped, RESET, tag } from "./scene.js";
import { scrollBars, scrolledBoxes, unstuck } from "./scrolling.js";
import { isTemplate, svgAttributes } from "./svg.js";

/** @import { Declarations, Scene } from "./scene.js" */
/** @typedef {{markup: string, shows: boolean}} Copy `shows` if it or anything in it is near the region. */

const XHTML = "http://www.w3.org/1999/xhtml";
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
const NOTHING = { markup: "", shows: false };

/** @param {Scene} scene */
export function copyPage(scene) {
  let markup = copyElement(scene.owner.documentElement, scene).markup;
  // The list grows as it is read. The order of opening is unknown; a popover is usually the later.
  scene.topLayer.sort((a, b) => Number(b.matches(":modal")) - Number(a.matches(":modal")));
  for (const element of scene.topLayer)
    markup += backdrop(element, scene) + copyElement(element, scene).markup;
  return markup + [...scene.sprites.values()].join("");
}

/** @param {Node} node @param {Scene} scene @returns {Copy} */
function copyNode(node, scene) {
  if (node.nodeType === Node.TEXT_NODE) return { markup: escaped(String(node.nodeValue)), shows: false };
  if (node.nodeType !== Node.ELEMENT_NODE || node === host) return NOTHING;
  const element = /** @type {Element} */ (node);
  // Hidden SVG still lends its symbols and gradients.
  if (element.namespaceURI === XHTML && getComputedStyle(element).display === "none") {
    return {
      markup: [...element.querySelectorAll("svg:has(symbol)")]
        .map((svg) => tag("div", { hidden: "" }, copyElement(svg, scene).markup))
        .join(""),
      shows: false,
    };
  }
  if (!element.matches(TOP_LAYER)) return copyElement(element, scene);
  scene.topLayer.push(element);
  return NOTHING;
}

/** @param {Element} element @param {Scene} scene @returns {Copy} */
function copyElement(element, scene) {
  const children = childrenOf(element).map((child) => copyNode(child, scene));
  const shows = children.some((child) => child.shows) || scene.shows(element);
  const content = children.map((child) => child.markup).join("");
  const copy = element.namespaceURI === XHTML ? copyHtml : copyForeign;
  return { markup: copy(element, content, shows, scene), shows };
}

/** @param {Element} element @returns {Node[]} */
function childrenOf(element) {
  if (isMedia(element) || /^(?:textarea|script|style|noscript)$/.test(element.localName)) return [];
  const assigned = /** @type {HTMLSlotElement} */ (element).assignedNodes?.();
  return assigned?.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
}

/** @param {Element} element @param {string} content @param {boolean} shows @param {Scene} scene */
function copyForeign(element, content, shows, scene) {
  const attributes = { ...svgAttributes(element, scene), xmlns: element.namespaceURI };
  const name = element.localName.replace(/[^\w-]/g, "-");
  if (isTemplate(element)) return tag(name, attributes, content);
  const declarations = declarationsOf(element, { only: shows ? undefined : LAYOUT });
  // Not every browser reports the attribute as a style.
  if (element.hasAttribute("transform")) declarations.transform ??= "revert-layer";
  return tag(
    name,
    { ...attributes, style: null, class: `${RESET} ${scene.classFor(declarations)}` },
    content,
  );
}

/** @param {Element} element @param {string} content @param {boolean} shows @param {Scene} scene */
function copyHtml(element, content, shows, scene) {
  const only = shows ? undefined : LAYOUT;
  const declarations = declarationsOf(element, { only });
  Object.assign(declarations, corrections(element, declarations, scene), shows && nativeSkin(element));
  const pseudos = pseudoClasses(element, declarations, only, scene);
  const scrolled = shows ? scrolledBoxes(element, declarations) : undefined;
  const own = scene.classFor({ ...declarations, ...scrolled?.outer });
  const classes = [RESET, own, ...(scene.parts.get(element) ?? []), ...(scrolled ? [] : pseudos)].join(" ");
  const attributes = { xmlns: element.parentElement?.namespaceURI === XHTML ? null : XHTML, class: classes };
  if (isMedia(element)) return tag("img", { ...attributes, ...(shows ? imageFor(element, scene) : {}) });
  const inner = scrolled
    ? tag("div", { class: [scene.classFor(scrolled.inner), ...pseudos].join(" ") }, content)
    : content;
  const name = SPECIAL.test(element.localName) ? element.localName : "div";
  return tag(
    name,
    { ...htmlAttributes(element), ...attributes },
    name === "textarea" ? escaped(shownValue(element)) : inner,
  );
}

/**
 * Where the copy needs other styles than the element has, to look the same.
 * @param {Element} element @param {Declarations} declarations @param {Scene} scene
 */
function corrections(element, declarations, scene) {
  const { documentElement: root, body } = scene.owner;
  const scrollsWindow =
    element === root || (element === body && getComputedStyle(root).overflow === "visible");
  const skippable = declarations["content-visibility"] === "auto";
  return {
    ...(element === root && { isolation: "isolate" }),
    ...(element === scene.groundSource && { background: "none" }),
    ...(scrollsWindow
      ? { overflow: "visible", "scrollbar-gutter": "auto" }
      : scrollBars(element, declarations)),
    ...((isMedia(element) || skippable) && pinnedSize(element)),
    ...(skippable && { "content-visibility": "visible", contain: "content" }),
    ...(declarations.position === "sticky" && unstuck(element, scene)),
    ...(scene.topLayer.includes(element) && lifted(element, declarations)),
  };
}

/** Out of its place in the tree, a popover has lost its anchor. @param {Element} element @param {Declarations} declarations */
function lifted(element, declarations) {
  if (["transform", "translate", "scale", "rotate"].some((name) => declarations[name]))
    return { "z-index": "0" };
  const { x, y } = element.getBoundingClientRect();
  const place = {
    position: "fixed",
    inset: `${y}px auto auto ${x}px`,
    margin: "0",
    "position-area": "none",
    "place-self": "start",
  };
  return { ...pinnedSize(element), ...place, "z-index": "0" };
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
