// Hearing input before the page does, in its same-origin frames too.
import { boot } from "../workbench.js";

export const PRESSES = "pointerdown pointerup mousedown mouseup click dblclick auxclick touchstart touchend";

/**
 * Calls `handle` for the user's events of the space-separated types, until `signal` aborts.
 * @param {string} types @param {(event: any) => void} handle @param {AbortSignal} [signal]
 */
export function intercept(types, handle, signal) {
  /** @param {Event} event */
  const listener = (event) => event.isTrusted && handle(event);
  for (const type of types.split(" ")) {
    eachWindow((view) => {
      const first = view === window && boot.interceptors.get(type);
      if (!first) return view.addEventListener(type, listener, { capture: true, signal });
      first.add(listener);
      signal?.addEventListener("abort", () => first.delete(listener));
    }, signal);
  }
}

/**
 * Visits this window and its same-origin frames, now and as they load.
 * @param {(view: Window & typeof globalThis) => void} visit @param {AbortSignal} [signal] @param {any} view
 */
export function eachWindow(visit, signal, view = window) {
  // A window of another origin hides its prototype.
  if (!view || !Object.getPrototypeOf(view)) return;
  visit(view);
  for (let index = 0; index < view.length; index++) eachWindow(visit, signal, view[index]);
  /** @param {any} event */
  const onLoad = ({ target }) => eachWindow(visit, signal, target.contentWindow ?? null);
  view.document.addEventListener("load", onLoad, { capture: true, signal });
}

/** Neither the page nor the browser acts on the event. A touch still scrolls. @param {Event} event */
export function swallow(event) {
  event.stopImmediatePropagation();
  if (event.cancelable && !/^touch(?:start|move)/.test(event.type)) event.preventDefault();
}

/** A capture ends on a release or a key, and the click that follows it must not reach the page either. */
export function swallowRestOfGesture() {
  const gesture = new AbortController();
  intercept("mousedown mouseup click dblclick touchend keyup", swallow, gesture.signal);
  /** @param {KeyboardEvent} event */
  const onNext = (event) => (event.repeat ? swallow(event) : gesture.abort());
  intercept("pointerdown keydown", onNext, gesture.signal);
}
