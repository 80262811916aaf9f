// A reload of the workbench comes back to the preview and the page that were on show.

/** @import { Opened, Preview } from "../preview.js" */

const keyOf = (/** @type {Opened} */ { id }) => `preview:${id}`;

/** @param {Preview} preview */
export function rememberPlace(preview) {
  preview.addEventListener("frame", () => {
    const here = new URL(location.href);
    // Without the parameter the most recent preview opens, and that is this one.
    if (!preview.opened || !here.searchParams.has("preview")) return;
    here.searchParams.set("preview", preview.opened.id);
    history.replaceState(history.state, "", here);
  });
  preview.addEventListener("page", () => {
    if (preview.opened && preview.url) sessionStorage.setItem(keyOf(preview.opened), preview.url);
  });
}

/** @param {Opened} opened */
export function firstUrl(opened) {
  const kept = sessionStorage.getItem(keyOf(opened));
  return kept && opened.url && new URL(kept).origin === new URL(opened.url).origin ? kept : opened.url;
}
