/// <reference lib="es2024.string" />
// What the workbench accepts from a previewed page. Any script in that page can post, so nothing is assumed.
import { EVENT, RESULT, SHORTCUTS, VERSION } from "../../bridge/envelopes.js";

/** @import { Limits } from "../../bridge/envelopes.js" */
/** @typedef {(value: any) => boolean} Check */
/** @typedef {{name: string, detail: any}} Report */

const PNG_START = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const MODES = ["text", "element", "screenshot"];

/**
 * The event that a message stands for, or null unless it is exactly what this frame's bridge would send.
 * @param {MessageEvent} message @param {HTMLIFrameElement} iframe @param {Limits} limits
 * @returns {Report | null}
 */
export function readMessage({ source, origin, data }, iframe, limits) {
  if (!source || source !== iframe.contentWindow || origin !== frameOrigin(iframe)) return null;
  if (data?.type === EVENT && isEvent(data, limits)) return { name: data.name, detail: data.detail };
  if (data?.type === RESULT && isResult(data, limits)) return { name: "capture", detail: toCapture(data) };
  return null;
}

/** @param {HTMLIFrameElement} iframe */
export function frameOrigin(iframe) {
  return new URL(iframe.src || "about:blank").origin;
}

/** @param {any} data @param {Limits} limits */
function isEvent(data, limits) {
  const label = text(limits.label_chars);
  const ids = list(label, 1000);
  /** @type {Record<string, Check>} */
  const details = {
    ready: record({}),
    entry: record({ key: label }),
    page: page(limits),
    candidate: record({ label }),
    started: record({}),
    rendering: record({}),
    cancelled: record({}),
    failed: record({ reason: oneOf("empty-selection", "region-too-small", "too-large", "render-failed") }),
    markers: record({ placed: ids, missing: ids }),
    marker: record({ id: label }),
    sighting: sighting(limits),
    shortcut: record({ key: oneOf(...SHORTCUTS) }),
  };
  const name = oneOf(...Object.keys(details));
  return record({ ...envelope(EVENT), name, detail: (detail) => details[data.name](detail) })(data);
}

/** @param {any} data @param {Limits} limits */
function isResult(data, limits) {
  /** @type {Record<string, Record<string, Check>>} */
  const contents = {
    text: { selectedText: utf8(limits.text_bytes), textAnchor: textAnchor(limits) },
    element: { element: element(limits) },
    screenshot: { png: png(limits) },
  };
  if (!MODES.includes(data.kind)) return false;
  return record({
    ...envelope(RESULT),
    kind: oneOf(data.kind),
    page: page(limits),
    rect: record(RECT),
    diagnostics: list(record({ kind: oneOf("console", "request"), text: text(limits.label_chars) }), 10),
    ...contents[data.kind],
  })(data);
}

/** The same result under the server's field names. @param {any} result */
function toCapture({ kind, page, rect, diagnostics, selectedText, textAnchor, element, png }) {
  return {
    kind,
    page_route: page.route,
    page_hash_route: page.hash_route,
    page_title: page.title,
    capture_rect: rect,
    diagnostics,
    ...(textAnchor && { selected_text: selectedText, text_anchor: textAnchor }),
    ...(element && { element_snapshot: element }),
    ...(png && { png: new Blob([png], { type: "image/png" }), ...pngSize(png) }),
  };
}

/** @param {string} type */
function envelope(type) {
  return { type: oneOf(type), version: oneOf(VERSION) };
}

/** @param {Limits} limits */
function page(limits) {
  const route = text(limits.route_chars);
  return record({
    route: (value) => route(value) && value.startsWith("/"),
    hash_route: (value) => value === null || (route(value) && /^#!?\//.test(value)),
    title: text(limits.label_chars),
  });
}

/** @param {Limits} limits */
function sighting(limits) {
  const label = text(limits.label_chars);
  return record(
    { id: label, round: count, viewport_width: length },
    {
      rect: record(RECT),
      element: element(limits),
      quoted: oneOf(true, false),
      hover_styles: list(label, 200),
      png: png(limits),
    },
  );
}

/** @param {Limits} limits */
function textAnchor(limits) {
  const point = record({ node_path: list(count, 512), offset: count }, { selector });
  return record({
    ...VIEW,
    start: point,
    end: point,
    rects: list(record(BOX), limits.rects),
    union_rect: record(BOX),
    containing_element: element(limits),
    prefix: text(64),
    suffix: text(64),
  });
}

/** @param {Limits} limits */
function element(limits) {
  const label = text(limits.label_chars);
  return record(
    { tag: (value) => label(value) && value !== "", outer_html: utf8(limits.text_bytes) },
    {
      id: label,
      classes: list(label, 100),
      role: label,
      accessible_label: label,
      visible_text: label,
      selector,
      styles: (value) => isPlain(value) && list(list(label, 2), 40)(Object.entries(value)),
      source: record({ file: label }, { line: count, component: label }),
    },
  );
}

/** @param {Limits} limits @returns {Check} */
function png(limits) {
  return (value) => {
    if (!(value instanceof ArrayBuffer)) return false;
    if (value.byteLength < 24 || value.byteLength > limits.screenshot_bytes) return false;
    if (String.fromCharCode(...new Uint8Array(value, 0, 16)) !== PNG_START) return false;
    const { width, height } = pngSize(value);
    return width * height > 0 && width * height <= limits.screenshot_pixels;
  };
}

/** @param {ArrayBuffer} bytes */
function pngSize(bytes) {
  const header = new DataView(bytes);
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

/** @type {Check} */
const offset = (value) => typeof value === "number" && Math.abs(value) <= 1e9;
/** @type {Check} */
const length = (value) => offset(value) && value >= 0;
/** @type {Check} */
const count = (value) => length(value) && Number.isInteger(value);
const selector = text(4096);

const BOX = { x: offset, y: offset, width: length, height: length };
const VIEW = {
  scroll_x: offset,
  scroll_y: offset,
  viewport_width: length,
  viewport_height: length,
  device_pixel_ratio: length,
};
const RECT = { ...BOX, ...VIEW, document_x: offset, document_y: offset };

/** @param {Record<string, Check>} required @param {Record<string, Check>} optional @returns {Check} */
function record(required, optional = {}) {
  return (value) =>
    isPlain(value) &&
    Object.entries(required).every(([key, check]) => check(value[key])) &&
    Object.keys(value).every(
      (key) => Object.hasOwn(required, key) || (Object.hasOwn(optional, key) && optional[key](value[key])),
    );
}

/** @param {unknown} value */
function isPlain(value) {
  return value != null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Spreading turns an array's holes, which `every` skips, into values that fail. @param {Check} check @param {number} most @returns {Check} */
function list(check, most) {
  return (value) => Array.isArray(value) && value.length <= most && [...value].every(check);
}

/** @param {unknown[]} choices @returns {Check} */
function oneOf(...choices) {
  return (value) => choices.includes(value);
}

/** @param {number} bytes @returns {Check} */
function utf8(bytes) {
  return (value) => text(bytes)(value) && new Blob([value]).size <= bytes;
}

/** @param {number} most @returns {Check} */
function text(most) {
  return (value) =>
    typeof value === "string" && value.length <= most && value.isWellFormed() && !value.includes("\0");
}
