// `data-tab` is what shows beside the conversation; `data-pane` is what fills a phone's screen.
import { on } from "./dom.js";
import { workbench } from "./task.js";

const phone = matchMedia("(max-width: 760px)");

/** @param {string} pane */
export function showPane(pane) {
  workbench.dataset.pane = pane;
  if (pane !== "conversation") workbench.dataset.tab = pane;
  history.replaceState({ pane, tab: workbench.dataset.tab }, "");
  markCurrentTab();
}

function markCurrentTab() {
  const current = phone.matches ? workbench.dataset.pane : workbench.dataset.tab;
  for (const tab of document.querySelectorAll(".tab")) {
    tab.ariaCurrent = String(tab.getAttribute("data-shows") === current);
  }
}

on("click", "[data-shows]", (button) => showPane(button.dataset.shows ?? ""));
phone.addEventListener("change", markCurrentTab);
Object.assign(workbench.dataset, history.state);
markCurrentTab();
