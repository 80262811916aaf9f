import { find, on } from "./dom.js";
import { clearError } from "./errors.js";
import { open } from "./surfaces.js";

const dismissNotice = () => document.querySelector("#share-notice")?.remove();
const refresh = (/** @type {string} */ selector) => find(selector).dispatchEvent(new Event("review"));

function review() {
  const dialog = find("#share-dialog", HTMLDialogElement);
  dismissNotice();
  delete dialog.dataset.published;
  // Nothing can be published until the new preview has arrived.
  find("#share-actions").replaceChildren();
  clearError(find("#share-actions"));
  open(dialog, find("#share-button"));
  refresh("#share-form");
  refresh("#share-account");
}

on("shareable", "#share-button", review);
on("click", "#share-notice [data-reviews]", review);
on("click", "#share-notice [data-dismisses]", dismissNotice);
on("htmx:before:swap", "#share-button", dismissNotice);

on("accepted", "#share-publish", () => {
  find("#share-dialog").dataset.published = "";
  find("#share-dialog [data-closes]").focus();
});

on("refused", "#share-publish", (_button, { detail }) => {
  if (detail.code === "preview_expired") refresh("#share-form");
});
