// The list of fixes. It is fetched while it is open, and never opens by itself.
import { find, on, submits } from "../dom.js";
import { forget } from "../kept.js";
import { showPane } from "../panes.js";
import { close, isOpen } from "../surfaces.js";
import { check, checking, jumpTo } from "./checking.js";
import { onChange } from "./state.js";

const panel = find("#review-panel", HTMLDialogElement);
const list = find("#review-items");
const rowOf = (/** @type {Element} */ inner) => /** @type {HTMLElement} */ (inner.closest("[data-item]"));
const fieldOf = (/** @type {Element} */ row) => find("textarea", HTMLTextAreaElement, row);

function refresh() {
  if (isOpen(panel)) list.dispatchEvent(new Event("refresh"));
}

/** Which page an item is on differs from tab to tab, so the server cannot say. */
function markPlaces() {
  for (const row of list.querySelectorAll("[data-item]")) {
    const elsewhere = checking.here && !checking.here.has(String(row.getAttribute("data-item")));
    row.setAttribute("data-marker", elsewhere ? "elsewhere" : "here");
  }
}

function showKeptFollowUps() {
  for (const form of list.querySelectorAll("form")) if (fieldOf(form).value) form.hidden = false;
}

on("click", "#review-button", () => {
  refresh();
  // The user may have opened the menu that holds an item since the last look.
  check();
});

on("click", "#review-panel [data-jumps]", (button) => {
  if (panel.matches(":modal")) close(panel);
  showPane("preview");
  jumpTo(rowOf(button).dataset.item ?? "", button.dataset.source ?? "", button.dataset.route ?? "");
});

on("click", "#review-panel [data-follows-up]", (button) => {
  find("form", HTMLElement, rowOf(button)).hidden = false;
  fieldOf(rowOf(button)).focus();
});

on("keydown", "#review-panel textarea", (field, event) => {
  if (!submits(event)) return;
  event.preventDefault();
  field.closest("form")?.requestSubmit();
});

on("reset", "#review-panel form", (form) => {
  forget(fieldOf(form));
  form.hidden = true;
  find("[data-follows-up]", HTMLElement, rowOf(form)).focus();
});

// The control goes away with the verdict, and the focus must not fall out of the list with it.
on("click", "#review-panel [data-item] button[hx-post]", (button) =>
  rowOf(button).focus({ preventScroll: true }),
);

on("accepted", "#review-panel form", (form) => {
  forget(fieldOf(form));
  rowOf(form).focus({ preventScroll: true });
});

document.addEventListener("htmx:after:swap", () => {
  markPlaces();
  showKeptFollowUps();
});
checking.addEventListener("placed", markPlaces);
onChange("revision", refresh);
refresh();
