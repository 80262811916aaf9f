// The address bar and the buttons beside it.
import { find, focusFrame, isComposing, on } from "../dom.js";
import { clearError } from "../errors.js";

/** @import { Preview } from "../preview.js" */

const field = find("#preview-address", HTMLInputElement);
const problem = find("#preview-problem");

/** @param {Preview} preview */
export function connectToolbar(preview) {
  preview.addEventListener("frame", () => {
    leaveField(preview);
    follow(preview);
  });
  preview.addEventListener("page", () => follow(preview));
  on("click", "[data-navigates]", (button) => navigate(preview, button.dataset.navigates ?? ""));
  on("submit", "#preview-address-form", (_form, event) => {
    event.preventDefault();
    go(preview, field.value.trim());
  });
  field.addEventListener("focus", () => field.select());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || isComposing(event)) return;
    field.value = addressOf(preview);
    clearError(problem);
  });
}

/** @param {Preview} preview */
function follow(preview) {
  if (document.activeElement !== field) field.value = addressOf(preview);
  for (const button of document.querySelectorAll("[data-navigates]")) {
    const reloads = button.getAttribute("data-navigates") === "reload";
    button.toggleAttribute("disabled", reloads ? !preview.iframe : !preview.frame);
  }
  for (const link of document.querySelectorAll("[data-in-tab]")) {
    link.toggleAttribute("hidden", !preview.url);
    link.setAttribute("href", preview.url ?? "");
  }
}

/** The app's own address, not the listener's. @param {Preview} preview */
function addressOf({ opened, page, source }) {
  if (!opened || !page) return opened?.address ?? "";
  const hash = page.hash_route ?? "";
  if (source?.source_path) return source.source_path + page.route.replace(/^[^?]*/, "") + hash;
  return opened.label + (page.route + hash).replace(/^\/$/, "");
}

/** @param {Preview} preview @param {string} to */
function navigate(preview, to) {
  if (preview.frame) preview.frame.navigate(to);
  else preview.display(preview.opened);
}

/** @param {Preview} preview @param {string} typed */
function go(preview, typed) {
  const { opened, frame } = preview;
  // Within the app that is on show the frame moves by itself, and keeps its history.
  const route = opened && typed.startsWith(`${opened.label}/`) ? typed.slice(opened.label.length) : typed;
  if (!frame || opened?.kind !== "app" || !route.startsWith("/")) return preview.open(typed);
  clearError(problem);
  leaveField(preview);
  frame.navigate(route);
}

/** As in a browser, the keyboard goes on to the page. @param {Preview} preview */
function leaveField({ iframe }) {
  if (iframe && document.activeElement === field) focusFrame(iframe);
}
