// The life of a capture mode: one at a time, and everything that it adds hangs on one abort signal.
import { layer } from "../overlay.js";
import { intercept, swallow, swallowRestOfGesture } from "../page/events.js";
import { currentPage } from "../page/route.js";
import { maskSecrets } from "../snapshot/secrets.js";
import { boot, bounded, deliver, report } from "../workbench.js";
import { pickElement } from "./element.js";
import { pickRegion } from "./region.js";
import { pickText } from "./text.js";

/** @import { Mode } from "../envelopes.js" */
/** @typedef {() => Promise<object | string>} Reader Gives the result's fields, or the reason for failing. */

/** Each starts its mode, calls `take` when the user has chosen, and returns the reader of that choice. */
const PICKERS = { element: pickElement, text: pickText, screenshot: pickRegion };

/** @type {{mode: Mode, life: AbortController, read: Reader, reading?: boolean} | undefined} */
let active;

/** @param {Mode} mode */
export function start(mode) {
  if (active?.mode === mode) return;
  stop();
  const life = new AbortController();
  intercept("keydown", onKey, life.signal);
  active = { mode, life, read: PICKERS[mode](life.signal, take) };
  layer.classList.add("capturing");
}

/** Forgets a choice that was begun on another route. */
export function restart() {
  const mode = active?.mode;
  stop();
  if (mode) start(mode);
}

export function stop() {
  active?.life.abort();
  active = undefined;
  layer.classList.remove("capturing");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.isComposing || !["Escape", "Enter"].includes(event.key)) return;
  swallow(event);
  if (event.key === "Enter") return take();
  stop();
  report("cancelled");
}

function take() {
  swallowRestOfGesture();
  confirm();
}

export function confirm() {
  if (active && !active.reading) settle(active);
}

/** @param {NonNullable<typeof active>} capture */
async function settle(capture) {
  const context = { kind: capture.mode, page: currentPage(), diagnostics: diagnostics() };
  capture.reading = true;
  const outcome = await capture.read().catch((error) => {
    console.warn(error);
    return "render-failed";
  });
  capture.reading = false;
  if (capture !== active) return;
  if (typeof outcome === "string") return report("failed", { reason: outcome });
  stop();
  deliver({ ...context, ...outcome });
}

function diagnostics() {
  return boot.diagnostics.map(({ kind, text }) => ({ kind, text: bounded(maskSecrets(text)) }));
}
