// The Changes tab reads the folder whenever it comes into view, and when a turn ends.
import { find, on } from "../dom.js";
import { showPane } from "../panes.js";
import { workbench } from "../task.js";
import { onChange } from "./state.js";

const form = find("#changes-form", HTMLFormElement);
const files = find("#changes-files");

function refresh() {
  if (!document.hidden && form.checkVisibility({ visibilityProperty: true }))
    form.dispatchEvent(new Event("refresh"));
}

/** @param {string} id */
export function showTurn(id) {
  const scope = find("[name=turn]", HTMLSelectElement, form);
  if (![...scope.options].some(({ value }) => value === id)) scope.add(new Option("", id));
  scope.value = id;
  toPage("0");
  showPane("changes");
}

/** @param {string} offset */
function toPage(offset) {
  form.querySelector("[name=offset]")?.setAttribute("value", offset);
  files.scrollTop = 0;
}

on("input", "#changes-scope", () => toPage("0"));

on("click", "#changes [data-offset]", ({ dataset }) => {
  toPage(dataset.offset ?? "0");
  refresh();
});

new MutationObserver(refresh).observe(workbench, { attributeFilter: ["data-pane"] });
// The user may have been editing in another window.
document.addEventListener("visibilitychange", refresh);
onChange("revision", refresh);
refresh();
