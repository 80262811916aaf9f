// Loads each part of the review when the page first has a use for it.
import { request } from "../api.js";
import { find, on } from "../dom.js";
import { onPush, sessionId, taskApi, workbench } from "../task.js";

function loadWhatIsNeeded() {
  if (workbench.dataset.tab === "changes") import("./changes.js");
  if (find("#review-state").dataset.waiting !== "0") import("./panel.js");
}

new MutationObserver(loadWhatIsNeeded).observe(workbench, { attributeFilter: ["data-tab"] });
onPush(loadWhatIsNeeded);

// Nothing else tells when an agent gets a copied message. Without a checkpoint its turn only lacks a revert.
on("click", '[data-delivery="waiting"] [data-copy]', (button) => {
  const id = button.closest(".message")?.id.replace("message-", "");
  request("POST", `${taskApi}/sessions/${sessionId}/messages/${id}/checkpoint`).catch(() => {});
});

on("click", "[data-turn]", async ({ dataset }) =>
  (await import("./changes.js")).showTurn(dataset.turn ?? ""),
);
