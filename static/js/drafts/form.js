// The form that turns a capture into a pending comment. Only Add, Cancel and Escape end a draft.
import { newId, unstage } from "../api.js";
import { find, isComposing, submits } from "../dom.js";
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
const busy = new Set();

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

export const draftInForm = () => (isOpen(dialog) ? drafts.at(-1) : undefined);

/** @param {HTMLElement} invoker @param {DOMRect} [beside] */
function show(invoker, beside) {
  const draft = drafts.at(-1);
  if (!draft) return;
  if (draft.image) offerBlackout();
  showSummary(dialog, draft);
  comment.value = draft.comment;
  diagnostics.checked = !draft.withoutDiagnostics;
  clearError(form);
  open(dialog, invoker, beside);
  comment.focus();
  refresh();
}

async function offerBlackout() {
  const { onBlackOut } = await import("./blackout.js");
  onBlackOut((paint) => withDraft((draft) => repaint(draft, paint)));
}

function refresh() {
  const draft = drafts.at(-1);
  const working = Boolean(draft && busy.has(draft));
  for (const button of form.querySelectorAll("button")) button.disabled = working;
  comment.readOnly = working;
  progress.hidden = !(working && draft?.image);
  reminder.hidden = isOpen(dialog) || !draft;
}

/** @param {Draft} draft */
const store = (draft) => storeDraft(draft).catch(() => showError(form, dialog.dataset.unsaved));

/** Nothing else happens to the draft in the form until this work has ended. @param {(draft: Draft) => Promise<void>} work */
async function withDraft(work) {
  const draft = drafts.at(-1);
  if (!draft || busy.has(draft)) return;
  busy.add(draft);
  clearError(form);
  refresh();
  try {
    await work(draft);
  } catch (error) {
    store(draft);
    showError(draft === drafts.at(-1) ? form : document.body, /** @type {Error} */ (error).message);
  }
  busy.delete(draft);
  refresh();
}

/** @param {Draft} draft */
async function add(draft) {
  await saveDraft(draft, (fraction) => (progress.value = fraction));
  announce(dialog.dataset.added);
  settle(draft);
}

/** @param {Draft} draft @param {(png: Blob) => Promise<Blob>} paint */
async function repaint(draft, paint) {
  if (!draft.image) return;
  draft.image.png = await paint(draft.image.png);
  // An earlier try uploaded the image as it was.
  if (draft.fields.screenshot_attachment_id) unstage(draft.fields.screenshot_attachment_id);
  delete draft.fields.screenshot_attachment_id;
  await store(draft);
  if (draft === drafts.at(-1)) showSummary(dialog, draft);
  announce(dialog.dataset.blackedOut);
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
  if (draft && !busy.has(draft)) settle(draft);
}

form.addEventListener("input", () => {
  const draft = drafts.at(-1);
  if (draft)
    store(Object.assign(draft, { comment: comment.value, withoutDiagnostics: !diagnostics.checked }));
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  withDraft(add);
});

dialog.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !isComposing(event)) discard();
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
