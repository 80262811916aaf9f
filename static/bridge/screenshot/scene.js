// What a picture gathers while the page is copied: style rules, and content that is still being fetched.

import { download } from "../page/download.js";
import { intersection } from "../page/geometry.js";
import { childrenOf } from "../page/tree.js";
import { loadSvgImages } from "./firefox.js";

/** @import { Box } from "../envelopes.js" */
/** @typedef {Record<string, string>} Declarations */

/** The class that undoes the browser's own styles. */
export const RESET = "r";
export const CSS_URL = /url\("((?:[^"\\]|\\.)*)"\)/g;
/** How far a shadow may fall from its box. */
const BLEED = 200;
/** `later` leaves a number between these, which are private-use characters that no font assigns. */
const PENDING = /\u{10fffc}(\d+)\u{10fffd}/gu;
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

export class Scene {
  /** Classes that carry the page's rules for an element's built-in parts. @type {Map<Element, string[]>} */
  parts = new Map();
  /** Dialogs and popovers, which are drawn last. @type {Element[]} */
  topLayer = [];
  /** Markup for sprite files, by address. @type {Map<string, string>} */
  sprites = new Map();
  /** @type {Map<string, string>} */
  #classes = new Map();
  /** @type {Map<string, string>} */
  #files = new Map();
  /** @type {Promise<string>[]} */
  #pending = [];
  /** @type {Map<Element, boolean>} */
  #showing = new Map();
  #surroundings;

  /** @param {Document} owner @param {Box} region @param {Map<Element, number[]>} stickyOffsets */
  constructor(owner, { x, y, width, height }, stickyOffsets) {
    this.owner = owner;
    this.stickyOffsets = stickyOffsets;
    this.#surroundings = { x: x - BLEED, y: y - BLEED, width: width + 2 * BLEED, height: height + 2 * BLEED };
    const { backgroundColor, backgroundImage } = getComputedStyle(owner.documentElement);
    const bare = backgroundColor === "rgba(0, 0, 0, 0)" && backgroundImage === "none";
    /** The element whose background the browser spreads over the window. */
    this.groundSource = (bare && owner.body) || owner.documentElement;
  }

  /** Whether the element or anything in it may show in the region. @param {any} element @returns {boolean} */
  shows(element) {
    if (element.nodeType !== Node.ELEMENT_NODE) return false;
    const shows =
      this.#showing.get(element) ??
      (this.#isNear(element) || childrenOf(element).some((child) => this.shows(child)));
    this.#showing.set(element, shows);
    return shows;
  }

  /** The box counts with its overflow, which may be bare text. @param {Element} element */
  #isNear(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    if (!(x || y || width || height)) return false;
    const reach = {
      x,
      y,
      width: Math.max(1, width, element.scrollWidth),
      height: Math.max(1, height, element.scrollHeight),
    };
    return Boolean(intersection(reach, this.#surroundings));
  }

  /** A class with these declarations, shared by all that look alike. @param {Declarations} declarations */
  classFor(declarations, pseudo = "") {
    const rule = `${pseudo}{${cssText(declarations)}}`;
    if (!this.#classes.has(rule)) this.#classes.set(rule, `c${this.#classes.size}`);
    return String(this.#classes.get(rule));
  }

  /** @param {Declarations} reset */
  stylesheet(reset) {
    const rules = [...this.#classes].map(([rule, name]) => `.${name}${rule}`);
    const css = `.${RESET},.${RESET}::before,.${RESET}::after{${cssText(reset)}}${rules.join("")}`;
    const kept = /^(?:#|data:(?!image\/svg))/;
    return escaped(
      css.replace(CSS_URL, (whole, url) => (kept.test(url) ? whole : `url("${this.file(url)}")`)),
    );
  }

  /** Stands for a file's data URL, since an image may load nothing. @param {string} url */
  file(url) {
    if (!this.#files.has(url)) this.#files.set(url, this.later(embedded(url)));
    return String(this.#files.get(url));
  }

  /** Stands for markup that is not ready yet. What fails is left out. @param {Promise<string>} markup */
  later(markup) {
    return `\u{10fffc}${this.#pending.push(markup.catch(() => "")) - 1}\u{10fffd}`;
  }

  /** @param {string} markup */
  async complete(markup) {
    const ready = await Promise.all(this.#pending);
    await loadSvgImages(ready);
    return markup.replace(PENDING, (_, index) => ready[index] ?? "");
  }
}

/** In a form that needs no escaping in XML or CSS. @param {string} url */
async function embedded(url) {
  if (!url.startsWith("data:")) return dataUrl(await download(url));
  return url.replace(/\\(.)/g, "$1").replace(/[&<>"\\]/g, encodeURIComponent);
}

/** @param {string} name @param {Record<string, unknown>} attributes @param {string} content */
export function tag(name, attributes, content = "") {
  const given = Object.entries(attributes).filter(([, value]) => value != null);
  return `<${name}${given.map(([key, value]) => ` ${key}="${escaped(String(value))}"`).join("")}>${content}</${name}>`;
}

/** @param {string} text */
export function escaped(text) {
  return text.replace(NOT_XML, "").replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** @param {Declarations} declarations */
function cssText(declarations) {
  let text = "";
  for (const name in declarations) text += `${name}:${declarations[name]};`;
  return text;
}

/** @param {Blob} blob @returns {Promise<string>} */
export function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}
