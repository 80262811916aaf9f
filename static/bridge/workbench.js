/// <reference lib="es2024.string" />
// The line to the workbench, and the limits that it sets on what is sent.
import { COMMAND, EVENT, RESULT, VERSION } from "./envelopes.js";

/** @import { Diagnostic, Limits } from "./envelopes.js" */
/**
 * @typedef {object} Boot What boot.js gathers from before the page's scripts run.
 * @property {string} parentOrigin
 * @property {string | undefined} file The workspace's HTML file that this page is, if it is one.
 * @property {typeof fetch} fetch The browser's own, whose failures are not recorded as the page's.
 * @property {Diagnostic[]} diagnostics
 * @property {WeakMap<Node, Record<string, string>>} astroSources
 * @property {Map<string, Set<(event: any) => void>>} interceptors
 */

/** @type {Boot} */
export let boot;
/** @type {Limits} */
export let limits;

/** @param {Boot} gathered @param {(command: any) => void} onCommand */
export function connect(gathered, onCommand) {
  boot = gathered;
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || origin !== boot.parentOrigin) return;
    if (data?.type !== COMMAND || data.version !== VERSION) return;
    if (data.command === "hello") limits = data.limits;
    if (limits) onCommand(data);
  });
  report("ready");
}

/** @param {string} name @param {object} detail */
export function report(name, detail = {}) {
  parent.postMessage({ type: EVENT, version: VERSION, name, detail }, boot.parentOrigin);
}

/** @param {object} result */
export function deliver(result) {
  parent.postMessage({ type: RESULT, version: VERSION, ...result }, boot.parentOrigin);
}

/** Text that the server can store: no NUL and no half of a surrogate pair. @param {string} text */
export function bounded(text, most = limits.label_chars) {
  const whole = text.replaceAll("\0", "").toWellFormed();
  return whole.slice(0, most).replace(/[\ud800-\udbff]$/, "");
}
