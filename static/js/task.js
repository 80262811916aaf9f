import { find } from "./dom.js";

export const workbench = find("#workbench");
export const taskId = workbench.dataset.task ?? "";
export const sessionId = workbench.dataset.session || null;
export const taskApi = `/api/v1/tasks/${taskId}`;

/** Tells screen readers. @param {string} [text] */
export function announce(text = "") {
  find("#announcer").textContent = text;
}

/** Runs after each update that the server pushed. @param {() => unknown} listener */
export function onPush(listener) {
  find("#socket").addEventListener("htmx:ws:after:message:incoming", listener);
}
