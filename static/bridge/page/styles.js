// Styling that a page's Content-Security-Policy allows and that leaves its DOM alone.
import { allRoots, documentOf } from "./tree.js";

/** Applies rules to the whole page until `signal` aborts. @param {string} css @param {AbortSignal} signal */
export function restyle(css, signal) {
  for (const root of allRoots()) {
    const sheet = adopt(root, css);
    signal.addEventListener("abort", () => {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    });
  }
}

/** @param {Document | ShadowRoot} root @param {string} css */
export function adopt(root, css) {
  // A sheet can be adopted only in the window that made it.
  const sheet = new (documentOf(root).defaultView ?? window).CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return sheet;
}
