/**
 * An element that the page's template is known to hold.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [_type]
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, _type, root = document) {
  const element = root.querySelector(selector);
  if (!element) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (element);
}

/**
 * Listens for events from matching elements, including those that arrive later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: any) => unknown} listener
 */
export function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) listener(element, event);
  });
}

/** @param {string} text @param {Record<string, unknown>} values */
export const fill = (text, values) => text.replace(/{(\w+)}/g, (_match, name) => String(values[name]));

/** Safari ends the composition before it reports the key that did so. @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** Enter, unless it confirms an input method's candidate or asks for a new line. @param {KeyboardEvent} event */
export function submits(event) {
  const plain = !event.shiftKey && !matchMedia("(pointer: coarse)").matches;
  return event.key === "Enter" && !isComposing(event) && (plain || event.ctrlKey || event.metaKey);
}

/** Firefox ignores this while it handles a key, so it is done again afterwards. @param {HTMLIFrameElement} iframe */
export function focusFrame(iframe) {
  const focus = () => iframe.focus({ preventScroll: true });
  focus();
  if (document.activeElement !== iframe) setTimeout(focus);
}
