import { find, on } from "./dom.js";
import { clearError } from "./errors.js";
import { open } from "./surfaces.js";

const dismissNotice = () => document.querySelector("#share-notice")?.remove();
const refresh = (/** @type {string} */ selector) => find(selector).dispatchEvent(new Event("review"));
// They would publish or download an earlier preview.
const withdrawActions = () => find("#share-actions").replaceChildren();

function review() {
  const dialog = find("#share-dialog", HTMLDialogElement);
  dismissNotice();
  delete dialog.dataset.published;
  withdrawActions();
  clearError(find("#share-actions"));
  open(dialog, find("#share-button"));
  refresh("#share-form");
  refresh("#share-account");
}

on("shareable", "#share-button", review);
on("click", "#share-notice [data-reviews]", review);
on("click", "#share-notice [data-dismisses]", dismissNotice);
on("htmx:before:swap", "#share-button", dismissNotice);

on("refused", "#share-form", withdrawActions);

on("accepted", "#share-publish", () => {
  find("#share-dialog").dataset.published = "";
});

on("htmx:after:swap", "#share-publish", () => find(".share-done h3").focus());

on("refused", "#share-publish", (_button, { detail }) => {
  if (detail.code === "preview_expired") refresh("#share-form");
});
