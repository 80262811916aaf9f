// What inline SVG needs beyond its styles: its attributes, and the files that they refer to.
import { download } from "../page/download.js";
import { tag } from "./scene.js";

/** @import { Scene } from "./scene.js" */

/** What `use` repeats must inherit from each place of use, so it keeps its own attributes and no more. @param {Element} element */
export function isTemplate(element) {
  return element.localName !== "stop" && Boolean(element.closest("symbol, defs"));
}

/** @param {Element} element @param {Scene} scene */
export function svgAttributes(element, scene) {
  /** @type {Record<string, string>} */
  const attributes = {};
  for (const { name, value } of element.attributes) {
    if (/^(?:xlink:)?href$/.test(name)) attributes.href = reference(element, value, scene);
    else if (/^(?!on|class$)[a-z][\w-]*$/i.test(name)) attributes[name] = value;
  }
  return attributes;
}

/** @param {Element} element @param {string} href @param {Scene} scene */
function reference(element, href, scene) {
  const url = URL.parse(href, element.baseURI);
  if (!url || href.startsWith("#") || element.localName === "a") return href;
  if (element.localName !== "use") return scene.file(url.href);
  const file = url.href.split("#")[0];
  if (!scene.sprites.has(file)) scene.sprites.set(file, scene.later(sprite(file)));
  return url.hash;
}

/** @param {string} url */
async function sprite(url) {
  const file = await download(url);
  // A dev server answers a wrong address with its index page, which is not XML.
  const svg = file.type.includes("svg") ? (await file.text()).match(/<svg[\s>].*<\/svg>/s)?.[0] : "";
  return tag("div", { style: "position:absolute;width:0;height:0;overflow:hidden" }, svg);
}
