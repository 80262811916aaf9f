// Has the preview look for the items of the page on show, and reports what it sees.
import { request } from "../api.js";
import { preview } from "../preview.js";
import { taskApi, taskId } from "../task.js";
import { onChange } from "./state.js";

/** @typedef {import("../../bridge/envelopes.js").Sought & {due: boolean, outcome: string | null}} Wanted */

/** A rebuild can take longer than the page stays quiet, so what has not changed is looked at again. */
const PAUSES = [2000, 4000, 8000];

/** Fires "placed" when `here` is known afresh. */
export const checking = Object.assign(new EventTarget(), {
  /** The items of the page on show, by id. */
  here: /** @type {Map<string, Wanted> | null} */ (null),
});

let latest = 0;
let timer = 0;
/** The item that the user asked to see. @type {string | undefined} */
let revealing;

export async function check(pauses = PAUSES) {
  const mine = ++latest;
  clearTimeout(timer);
  if (document.hidden) return;
  const { frame } = preview;
  const anchors = await anchorsHere().catch(() => null);
  if (mine !== latest) return;
  if (anchors) place(anchors);
  const isFirst = pauses === PAUSES;
  const due = anchors?.filter((anchor) => anchor.due && (isFirst || anchor.outcome !== "changed")) ?? [];
  const shown = anchors?.find(({ id }) => id === revealing);
  if (shown) revealing = undefined;
  if (due.length || shown) frame?.inspect(due, shown);
  if (pauses.length && (due.length || !anchors)) timer = setTimeout(check, pauses[0], pauses.slice(1));
}

/** @returns {Promise<Wanted[]>} */
async function anchorsHere() {
  if (!preview.place) return [];
  return (await request("POST", `/tasks/${taskId}/review/anchors`, preview.place)).anchors;
}

/** @param {Wanted[]} anchors */
function place(anchors) {
  checking.here = new Map(anchors.map((anchor) => [anchor.id, anchor]));
  checking.dispatchEvent(new Event("placed"));
}

/** Scrolls to an item, on its own page. @param {string} id @param {string} source @param {string} route */
export function jumpTo(id, source, route) {
  revealing = id;
  if (checking.here?.has(id)) check();
  else preview.show(source, route);
}

/** @param {{id: string, round: number, png?: ArrayBuffer}} sighting */
function report({ id, png, ...sighting }) {
  const wanted = checking.here?.get(id);
  // The page could post at any time; only an answer to what it was asked counts.
  if (!wanted?.due || wanted.round !== sighting.round) return;
  const form = new FormData();
  form.set("sighting", JSON.stringify(sighting));
  if (png) form.set("image", new Blob([png]));
  // The next look reports again.
  request("POST", `${taskApi}/review/${id}/sighting`, form).catch(() => {});
}

function followFrame() {
  preview.frame?.addEventListener("sighting", (event) => report(/** @type {CustomEvent} */ (event).detail));
  check();
}

preview.addEventListener("frame", followFrame);
preview.addEventListener("page", () => check());
document.addEventListener("visibilitychange", () => check());
onChange("rounds", () => check());
followFrame();
