import { request } from "./api.js";
import { fill, find, on } from "./dom.js";
import { clearError, showError } from "./errors.js";
import { open } from "./surfaces.js";

const body = find("#import-body");
const picker = find("#import-file", HTMLInputElement);
const working = find("#import-working");
const progress = find("progress", HTMLProgressElement, working);
const done = find("#import-done");

on("click", "#import-choose", () => picker.click());
on("click", "[data-imports]", (row) => store(String(row.dataset.imports)));

picker.addEventListener("change", () => {
  if (picker.files?.[0]) upload(picker.files[0]);
  picker.value = "";
});

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  open(find("#import", HTMLDialogElement), find("[data-opens=import]"));
  upload(file);
});

/** @param {File} file */
function upload(file) {
  const form = new FormData();
  form.set("file", file);
  store("/api/v1/imports", form);
}

/** @param {string} url @param {FormData} [form] */
async function store(url, form) {
  if (!working.hidden) return;
  clearError(body);
  progress.removeAttribute("value");
  done.hidden = true;
  working.hidden = false;
  working.scrollIntoView({ block: "nearest" });
  try {
    finish(await request("POST", url, form, { onProgress: (fraction) => (progress.value = fraction) }));
  } catch (error) {
    showError(body, /** @type {Error} */ (error).message);
  } finally {
    working.hidden = true;
  }
}

/** The page moves on by itself unless something was skipped. @param {{task_id: string, skipped: number}} imported */
function finish(imported) {
  const link = find("a", HTMLAnchorElement, done);
  link.href = `/tasks/${imported.task_id}`;
  if (!imported.skipped) return link.click();
  const note = find("p", HTMLElement, done);
  note.textContent = fill(String(note.dataset.text), imported);
  done.hidden = false;
  link.focus();
}
