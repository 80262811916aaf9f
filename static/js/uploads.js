// The composer's files: picked, pasted or dropped, and staged at once.
import { unstage, upload } from "./api.js";
import { find } from "./dom.js";
import { clearError, showError } from "./errors.js";
import { taskId } from "./task.js";

const list = find("#uploads");
const picker = find("#file-picker", HTMLInputElement);
const composer = find("#composer");
const KEY = `uploads:${taskId}`;

const chips = () => /** @type {HTMLElement[]} */ ([...list.children]);

/** The staged files' ids, or null while one is still uploading or has failed. */
export function attachmentIds() {
  const ids = chips().map((chip) => chip.dataset.id ?? "");
  return ids.includes("") ? null : ids;
}

/** @param {string[]} ids */
export function forgetAttachments(ids) {
  for (const chip of chips()) if (ids.includes(chip.dataset.id ?? "")) chip.remove();
  remember();
}

/** @param {Iterable<File>} files */
function attach(files) {
  for (const file of files) {
    const { chip, signal } = addChip(file.name);
    const retry = find("[data-slot=retry]", HTMLElement, chip);
    const progress = find("progress", HTMLProgressElement, chip);
    retry.onclick = async () => {
      [retry.hidden, progress.hidden] = [true, false];
      clearError(composer);
      try {
        chip.dataset.id = await upload(taskId, file, {
          signal,
          onProgress: (done) => (progress.value = done),
        });
        remember();
      } catch (error) {
        retry.hidden = false;
        if (!signal.aborted) showError(composer, /** @type {Error} */ (error).message);
      }
      progress.hidden = true;
    };
    retry.click();
  }
}

/** @param {string} name */
function addChip(name) {
  const template = find("#upload-template", HTMLTemplateElement).content;
  const chip = find(".chip", HTMLElement, document.importNode(template, true));
  const removal = new AbortController();
  chip.dataset.name = find("[data-slot=name]", HTMLElement, chip).textContent = name;
  find("[data-slot=remove]", HTMLElement, chip).onclick = () => {
    removal.abort();
    chip.remove();
    remember();
    if (chip.dataset.id) unstage(chip.dataset.id);
  };
  list.append(chip);
  return { chip, signal: removal.signal };
}

function remember() {
  const staged = chips().filter((chip) => chip.dataset.id);
  localStorage.setItem(KEY, JSON.stringify(staged.map(({ dataset: { id, name } }) => ({ id, name }))));
}

for (const { id, name } of JSON.parse(localStorage.getItem(KEY) ?? "[]")) {
  const { chip } = addChip(name);
  chip.dataset.id = id;
  find("progress", HTMLElement, chip).hidden = true;
}

find("#attach").onclick = () => picker.click();

picker.onchange = () => {
  attach(picker.files ?? []);
  picker.value = "";
};

composer.addEventListener("paste", (event) => {
  if (!event.clipboardData) return;
  const { files, types } = event.clipboardData;
  // Office programs copy a picture of the text along with the text.
  if (!files.length || (types.includes("text/html") && types.includes("text/plain"))) return;
  event.preventDefault();
  attach(files);
});

// Anywhere, because the browser would leave the page for a file that was dropped beside the composer.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const { dataTransfer } = /** @type {DragEvent} */ (event);
    if (!dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    composer.classList.toggle("dropping", type === "dragover");
    if (type === "drop") attach(dataTransfer.files);
  });
}
