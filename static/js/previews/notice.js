// Says that the page is loading, or why it cannot be captured.
import { find } from "../dom.js";

/** @import { Preview } from "../preview.js" */

const stage = find("#preview-stage");
const notice = find("#preview-notice");
// A bridge answers the greeting that follows each load; this allows for a slow device.
const PATIENCE_MS = 2500;
let timer = 0;

/** @param {Preview} preview */
export function connectNotice(preview) {
  preview.addEventListener("frame", () => {
    say(preview.iframe && !preview.frame ? notice.dataset.remote : "");
    stage.ariaBusy = String(Boolean(preview.iframe));
    preview.iframe?.addEventListener("load", () => {
      stage.ariaBusy = "false";
      clearTimeout(timer);
      if (preview.frame) timer = setTimeout(say, PATIENCE_MS, notice.dataset.noBridge);
    });
  });
  preview.addEventListener("page", () => {
    stage.ariaBusy = "false";
    say("");
  });
}

/** @param {string | undefined} text */
function say(text) {
  clearTimeout(timer);
  notice.textContent = text ?? "";
}
