// Projects the pending items of the page on show, and links each marker with its row.
import { request } from "../api.js";
import { find, on } from "../dom.js";
import { draftInForm } from "../drafts/form.js";
import { showPane } from "../panes.js";
import { preview } from "../preview.js";
import { close, open } from "../surfaces.js";
import { onPush, taskId } from "../task.js";

/** @import { Anchor } from "../../bridge/envelopes.js" */

const panel = find("#feedback-panel", HTMLDialogElement);
const rowOf = (/** @type {string} */ id) => document.getElementById(`preview_feedback-${id}`);
const revision = () => document.getElementById("preview_feedback_refs")?.dataset.revision;

/** @type {string | undefined} */
let projectedRevision;
/** @type {Anchor[]} */
let anchors = [];
let latestRequest = 0;
/** The item to scroll to once its page has loaded. @type {string | null} */
let wanted = null;

async function project() {
  const { frame, place } = preview;
  const mine = ++latestRequest;
  projectedRevision = revision();
  if (!frame || !place) return;
  const answer = projectedRevision
    ? await request("POST", `/tasks/${taskId}/markers`, place).catch(() => null)
    : { anchors: [] };
  if (mine !== latestRequest) return;
  // The next push, such as that of a reconnect, tries again.
  if (!answer) projectedRevision = undefined;
  anchors = answer?.anchors ?? [];
  draw();
}

/** What is being commented on is marked too, with the number that it will get. */
function draw() {
  const draft = draftInForm();
  const { source_label, page_route } = draft?.fields ?? {};
  const here = draft && source_label === preview.source?.source_label && page_route === preview.page?.route;
  const number = panel.querySelectorAll("[data-reveal]").length + 1;
  const unsaved =
    here && !rowOf(draft.id) ? [/** @type {Anchor} */ ({ ...draft.fields, id: draft.id, number })] : [];
  preview.frame?.project([...anchors, ...unsaved]);
}

/** @param {{placed: string[], missing: string[]}} markers */
function showPlacement({ placed, missing }) {
  for (const row of panel.querySelectorAll("[data-marker]")) row.removeAttribute("data-marker");
  for (const id of missing) rowOf(id)?.setAttribute("data-marker", "missing");
  if (!wanted || !placed.includes(wanted)) return;
  preview.frame?.reveal(wanted);
  wanted = null;
}

/** @param {{id: string}} marker */
function showRow({ id }) {
  if (rowOf(id)) open(panel, find("#annotate"));
  rowOf(id)?.focus();
}

function followFrame() {
  anchors = [];
  showPlacement({ placed: [], missing: [] });
  preview.frame?.addEventListener("markers", (event) =>
    showPlacement(/** @type {CustomEvent} */ (event).detail),
  );
  preview.frame?.addEventListener("marker", (event) => showRow(/** @type {CustomEvent} */ (event).detail));
}

followFrame();
preview.addEventListener("frame", followFrame);
preview.addEventListener("page", project);
for (const type of ["close", "toggle"]) find("#draft").addEventListener(type, draw);
onPush(() => revision() !== projectedRevision && project());

on("click", "[data-reveal]", ({ dataset: { reveal = "", source = "", route = "" } }) => {
  close(panel);
  showPane("preview");
  if (anchors.some(({ id }) => id === reveal)) return preview.frame?.reveal(reveal);
  wanted = reveal;
  preview.show(source, route);
});
