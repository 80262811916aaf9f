// What Firefox leaves out of an SVG image: native controls, and other SVG images that it has not loaded before.

/** @import { Declarations } from "./scene.js" */

const IS_FIREFOX = CSS.supports("-moz-appearance", "none");
const EDGE = "#8f8f9d";
const TICK = stroke("M3 7.5l3 3 5-7", "white");
const ARROW = stroke("M4 5l3 4 3-4", "dimgray");

/** @param {string[]} urls */
export async function loadSvgImages(urls) {
  const svgs = IS_FIREFOX ? new Set(urls.filter((url) => url.startsWith("data:image/svg"))) : [];
  await Promise.allSettled([...svgs].map((src) => Object.assign(new Image(), { src }).decode()));
}

/** A date field would stay empty. @param {Element} element */
export function showsAsText(element) {
  return IS_FIREFOX && element.matches("input:is([type^=date], [type=time])");
}

/** Styles that imitate a native control. @param {any} element @param {boolean} unstyled @returns {Declarations} */
export function imitation(element, unstyled) {
  const { appearance, accentColor } = getComputedStyle(element);
  if (!IS_FIREFOX || appearance === "none") return {};
  const accent = accentColor === "auto" ? "#0060df" : accentColor;
  if (/^(?:checkbox|radio)$/.test(element.type)) return choice(element, accent);
  if (element.type === "range") return track(element, accent);
  if (element.matches("progress, meter")) return { "clip-path": "inset(calc(50% - 3px) 0 round 3px)" };
  const edge = { "border-color": "transparent", "border-radius": "4px", outline: `1px solid ${EDGE}` };
  const arrow = { "background-image": ARROW, "background-position": "right 2px center" };
  return {
    ...(unstyled && { ...edge, "outline-offset": "-1px" }),
    ...(element.type === "select-one" && { ...arrow, "background-repeat": "no-repeat" }),
  };
}

/** @param {HTMLInputElement} input @param {string} accent */
function choice({ type, checked }, accent) {
  const dot = `radial-gradient(closest-side, ${accent} 65%, Field 75%)`;
  const mark = type === "radio" ? dot : `${TICK} center / contain ${accent}`;
  return {
    appearance: "none",
    "box-sizing": "border-box",
    border: `1px solid ${checked ? accent : EDGE}`,
    "border-radius": type === "radio" ? "50%" : "2px",
    background: checked ? mark : "Field",
  };
}

/** @param {HTMLInputElement} input @param {string} accent */
function track({ min, max, valueAsNumber }, accent) {
  const filled = (100 * (valueAsNumber - Number(min))) / (Number(max || 100) - Number(min));
  return { background: `linear-gradient(90deg, ${accent} ${filled}%, #ccc 0) center / 100% 6px no-repeat` };
}

/** @param {string} path @param {string} colour */
function stroke(path, colour) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="14" height="14" viewBox="0 0 14 14"><path d="${path}" fill="none" stroke="${colour}" stroke-width="2"/></svg>`;
  return `url("data:image/svg+xml;base64,${btoa(svg)}")`;
}
