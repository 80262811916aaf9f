// The form that turns a capture into a pending comment. Only Add, Cancel and Escape end a draft.
import { newId } from "../api.js";
import { find, submits } from "../dom.js";
import { clearError, showError } from "../errors.js";
import { close, isOpen, open } from "../surfaces.js";
import { announce, taskId } from "../task.js";
import { saveDraft } from "./save.js";
import { removeDraft, storeDraft, storedDrafts } from "./store.js";
import { showSummary } from "./summary.js";

/** @typedef {import("./store.js").Draft} Draft */

const dialog = find("#draft", HTMLDialogElement);
const form = find("#draft-form", HTMLFormElement);
const comment = find("#draft-comment", HTMLTextAreaElement);
const diagnostics = find("#draft-diagnostics", HTMLInputElement);
const progress = find("#draft-progress", HTMLProgressElement);
const reminder = find("#kept-draft");

/** The last is the one in the form. @type {Draft[]} */
let drafts = [];
/** @type {Set<Draft>} */
const saving = new Set();

/**
 * @param {Draft["topic"]} topic
 * @param {Draft["fields"]} fields
 * @param {{invoker: HTMLElement, beside: DOMRect, image?: Draft["image"]}} options
 */
export function startDraft(topic, fields, { invoker, beside, image }) {
  close(dialog);
  const draft = { id: newId(), task: taskId, topic, fields, image, comment: "" };
  drafts.push(draft);
  show(invoker, beside);
  store(draft);
}

/** @param {HTMLElement} invoker @param {DOMRect} [beside] */
function show(invoker, beside) {
  const draft = drafts.at(-1);
  if (!draft) return;
  showSummary(dialog, draft);
  comment.value = draft.comment;
  diagnostics.checked = !draft.withoutDiagnostics;
  clearError(form);
  open(dialog, invoker, beside);
  comment.focus();
  refresh();
}

function refresh() {
  const draft = drafts.at(-1);
  const busy = Boolean(draft && saving.has(draft));
  for (const button of form.querySelectorAll("button")) button.disabled = busy;
  comment.readOnly = busy;
  progress.hidden = !(busy && draft?.image);
  reminder.hidden = isOpen(dialog) || !draft;
}

/** @param {Draft} draft */
const store = (draft) => storeDraft(draft).catch(() => showError(form, dialog.dataset.unsaved));

async function add() {
  const draft = drafts.at(-1);
  if (!draft || saving.has(draft)) return;
  saving.add(draft);
  clearError(form);
  refresh();
  try {
    await saveDraft(draft, (fraction) => (progress.value = fraction));
    announce(dialog.dataset.added);
    settle(draft);
  } catch (error) {
    store(draft);
    showError(draft === drafts.at(-1) ? form : document.body, /** @type {Error} */ (error).message);
  }
  saving.delete(draft);
  refresh();
}

/** A late answer for one draft leaves a newer one alone. @param {Draft} draft */
function settle(draft) {
  if (draft === drafts.at(-1)) close(dialog);
  drafts = drafts.filter((other) => other !== draft);
  removeDraft(draft.id).catch(() => {});
  refresh();
}

function discard() {
  const draft = drafts.at(-1);
  if (draft && !saving.has(draft)) settle(draft);
}

form.addEventListener("input", () => {
  const draft = drafts.at(-1);
  if (draft)
    store(Object.assign(draft, { comment: comment.value, withoutDiagnostics: !diagnostics.checked }));
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  add();
});

dialog.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) discard();
  else if (event.target === comment && submits(event)) form.requestSubmit();
  else return;
  event.preventDefault();
});

find("#draft-cancel").onclick = discard;
reminder.onclick = () => show(find("#annotate"), reminder.getBoundingClientRect());
for (const type of ["close", "toggle"]) dialog.addEventListener(type, refresh);

storedDrafts(taskId).then((stored) => {
  const fresh = drafts.length;
  drafts = [...stored.filter(({ id }) => !drafts.some((draft) => draft.id === id)), ...drafts];
  if (!fresh) show(find("#annotate"));
});
