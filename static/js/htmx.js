import htmx from "../vendor/htmx/htmx.esm.min.js";
import { find, on } from "./dom.js";
import { clearError, showError } from "./errors.js";
import { secretHeader } from "./login.js";

export { htmx };

on("htmx:config:request", "*", (element, { detail: { ctx } }) => {
  Object.assign(ctx.request.headers, secretHeader());
  clearError(element);
  // A push may remove the element before the answer comes, and its events would then reach nobody.
  const scope = element.closest("[data-errors]") ?? document.body;
  ctx.fetch = async (/** @type {string} */ url, /** @type {RequestInit} */ request) => {
    const response = await fetch(url, request).catch((error) => {
      if (error.name !== "AbortError") showError(scope);
      throw error;
    });
    if (!response.ok) {
      const refusal = await response
        .clone()
        .json()
        .catch(() => ({}));
      showError(scope, refusal.error);
      element.dispatchEvent(new CustomEvent("refused", { bubbles: true, detail: refusal }));
    } else if (element.dataset.then) location.assign(element.dataset.then);
    else element.dispatchEvent(new Event("accepted", { bubbles: true }));
    // htmx would read JSON as HTML, and act on any markup that a page's captured text holds.
    const isHtml = response.headers.get("Content-Type")?.startsWith("text/html");
    return isHtml ? response : new Response(null, response);
  };
});

on("htmx:confirm", "*", (element, event) => {
  event.preventDefault();
  const dialog = find("#confirmation", HTMLDialogElement);
  find("#confirmation-question").textContent = event.detail.ctx.confirm;
  find("#confirmation-yes").textContent = element.textContent;
  dialog.returnValue = "";
  dialog.onclose = () => (dialog.returnValue ? event.detail.issueRequest() : event.detail.dropRequest());
  dialog.showModal();
});
