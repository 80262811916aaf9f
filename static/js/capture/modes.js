// Puts the preview in one capture mode at a time, and hands a finished capture to the draft form.
import { find, isComposing, on } from "../dom.js";
import { startDraft } from "../drafts/form.js";
import { showPane } from "../panes.js";
import { preview } from "../preview.js";
import { pressShortcut } from "../shortcuts.js";
import { close } from "../surfaces.js";
import { announce, sessionId } from "../task.js";

/** @typedef {"text" | "element" | "screenshot"} Mode */

const bar = find("#mode-bar");
const annotate = find("#annotate");
/** @type {Mode | null} */
let mode = null;

/** @param {Mode} chosen */
function start(chosen) {
  if (!preview.frame) return;
  close(find("#feedback-panel", HTMLDialogElement));
  showPane("preview");
  setMode(chosen);
  // The mode loads on first use. A press meant for it must not reach the app meanwhile.
  preview.iframe?.classList.add("starting");
  preview.frame.start(chosen);
}

function cancel() {
  if (!mode) return;
  preview.frame?.cancel();
  setMode(null);
  announce(bar.dataset.cancelled);
  annotate.focus();
}

/** @param {Mode | null} next */
function setMode(next) {
  mode = next;
  started();
  bar.hidden = !mode;
  find("#mode-confirm").hidden = mode !== "text";
  for (const button of document.querySelectorAll("[data-mode]")) {
    button.ariaPressed = String(button.getAttribute("data-mode") === mode);
  }
  if (!mode) return;
  find("#mode-keys").textContent = bar.getAttribute(`data-${mode}-keys`);
  say(bar.dataset[mode]);
  announce(`${bar.dataset[mode]} ${find("#mode-keys").textContent}`);
}

function started() {
  preview.iframe?.classList.remove("starting");
}

/** @param {string | null | undefined} text */
function say(text, failed = false) {
  find("#mode-status").textContent = text ?? "";
  bar.classList.toggle("failed", failed);
  announce(text ?? "");
}

/** @param {Record<string, any>} capture */
function finish({ png, width, height, ...fields }) {
  if (!preview.iframe) return;
  setMode(null);
  const frame = preview.iframe.getBoundingClientRect();
  const scale = frame.width / preview.iframe.offsetWidth;
  const rect = fields.capture_rect;
  const beside = new DOMRect(
    frame.x + rect.x * scale,
    frame.y + rect.y * scale,
    rect.width * scale,
    rect.height * scale,
  );
  const provenance = { ...preview.source, source_session_id: sessionId };
  startDraft(
    "preview_feedback",
    { ...fields, ...provenance },
    { invoker: annotate, beside, image: png && { png, width, height } },
  );
}

/** @type {Record<string, (detail: any) => void>} */
const listeners = {
  candidate: ({ label }) => say(label || bar.dataset.element),
  rendering: () => say(bar.dataset.rendering),
  failed: ({ reason }) => say(bar.getAttribute(`data-${reason}`), true),
  // A page that does not have the keyboard cannot have been typed in.
  shortcut: ({ key }) => document.activeElement === preview.iframe && pressShortcut(key),
  started,
  cancelled: cancel,
  capture: finish,
};

function followFrame() {
  setMode(null);
  find("#capture-modes").hidden = !preview.frame;
  for (const [type, listener] of Object.entries(listeners)) {
    preview.frame?.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }
}

followFrame();
preview.addEventListener("frame", followFrame);
// A reload, such as a dev server's, must not end the mode.
preview.addEventListener("page", () => mode && preview.frame?.start(mode));

on("click", "[data-mode]", (button) => start(/** @type {Mode} */ (button.dataset.mode)));
find("#mode-confirm").onclick = () => preview.frame?.confirm();
find("#mode-cancel").onclick = cancel;

addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && cancel());
