// The list of what can be previewed. It fills the empty pane, and covers the page when asked for.
import { find, on } from "../dom.js";
import { htmx } from "../htmx.js";
import { onPush } from "../task.js";

/** @import { Preview } from "../preview.js" */

const launcher = find("#preview-launcher");
const LOOK_AGAIN_MS = 5000;

/** @param {Preview} preview */
export function connectLauncher(preview) {
  htmx.process(launcher);
  preview.addEventListener("frame", () => toggle(preview, !preview.iframe));
  on("click", "[data-launches]", () => toggle(preview, Boolean(launcher.hidden) || !preview.iframe));
  on("click", "[data-previews]", (button) => preview.open(button.dataset.previews ?? ""));
  on("click", "[data-mode]", () => toggle(preview, false));
  closeWithItsRow(preview);
  openWhenStarted(preview);
  // A server that the user starts in a terminal appears by itself.
  setInterval(look, LOOK_AGAIN_MS);
}

/** @param {Preview} preview @param {boolean} open */
function toggle(preview, open) {
  launcher.hidden = !open;
  preview.iframe?.toggleAttribute("inert", open);
  find(".preview-tools [data-launches]").ariaPressed = String(open);
  look();
}

function look() {
  if (!document.hidden && launcher.checkVisibility({ visibilityProperty: true }))
    htmx.trigger("#preview-servers", "look");
}

/** The row may arrive after the preview opens, so only one that was there and has gone counts. @param {Preview} preview */
function closeWithItsRow(preview) {
  let listed = "";
  const check = () => {
    const id = preview.opened?.id;
    if (id && document.getElementById(`recent-${id}`)) listed = id;
    else if (id === listed) preview.display(null);
  };
  preview.addEventListener("frame", check);
  onPush(check);
}

/** Only in the tab that asked, and only while the user is still waiting in the list. @param {Preview} preview */
function openWhenStarted(preview) {
  let waiting = false;
  on("htmx:config:request", "[data-starts]", () => {
    waiting = true;
  });
  onPush(() => {
    const url = document.getElementById("dev-server-url")?.dataset.previews;
    if (!waiting || !url) return;
    waiting = false;
    if (!launcher.hidden) preview.open(url);
  });
}
