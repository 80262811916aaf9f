// Send. An unchanged retry keeps its identity, so the server answers it without delivering twice.
import { newId, request } from "./api.js";
import { find, submits } from "./dom.js";
import { clearError, showError } from "./errors.js";
import { keep } from "./kept.js";
import { announce, onPush, sessionId, taskApi } from "./task.js";
import { followTranscript } from "./transcript.js";
import { attachmentIds, forgetAttachments } from "./uploads.js";

/** @typedef {{id: string, body: {content: string, attachment_ids: string[]}}} Attempt */

const form = find("#composer", HTMLFormElement);
const field = find("#composer-text", HTMLTextAreaElement);
const KEY = `attempt:${sessionId}`;
/** @type {Attempt | null} */
let attempt = JSON.parse(localStorage.getItem(KEY) ?? "null");

async function send() {
  if (form.ariaBusy || !sessionId) return;
  const attachment_ids = attachmentIds();
  if (!attachment_ids) return showError(form, form.dataset.uploading);
  const body = {
    content: field.value,
    attachment_ids,
    ...refs("preview_feedback_refs"),
    ...refs("plan_comment_refs"),
  };
  const mine =
    JSON.stringify(attempt?.body) === JSON.stringify(body) && attempt ? attempt : { id: newId(), body };
  attempt = mine;
  clearError(form);
  form.ariaBusy = "true";
  try {
    remember(mine);
    await request("POST", `${taskApi}/sessions/${sessionId}/messages`, {
      client_message_id: mine.id,
      ...body,
    });
    settle(mine);
  } catch (error) {
    if (attempt === mine) showError(form, /** @type {Error} */ (error).message);
  } finally {
    form.ariaBusy = null;
  }
}

/** @param {Attempt} mine */
function remember(mine) {
  try {
    localStorage.setItem(KEY, JSON.stringify(mine));
  } catch {
    // A full storage must not stop the message; only a retry after a reload loses its identity.
  }
}

/** The versions that the chip of this name shows. @param {string} name */
function refs(name) {
  const listed = document.getElementById(name)?.dataset.refs?.trim().split(" ") ?? [];
  return {
    [name]: listed.map((ref) => ref.split("@")).map(([id, version]) => ({ id, version: Number(version) })),
  };
}

/** Removes what was sent, and nothing that was typed since. @param {Attempt} sent */
function settle(sent) {
  if (attempt !== sent) return;
  attempt = null;
  localStorage.removeItem(KEY);
  if (field.value.startsWith(sent.body.content)) field.value = field.value.slice(sent.body.content.length);
  keep(field);
  forgetAttachments(sent.body.attachment_ids);
  clearError(form);
  followTranscript();
  announce(form.dataset.sent);
}

// The message may arrive although the answer to its request was lost.
onPush(() => attempt && document.querySelector(`[data-client-id="${attempt.id}"]`) && settle(attempt));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});

field.addEventListener("keydown", (event) => {
  if (!submits(event)) return;
  event.preventDefault();
  send();
});
