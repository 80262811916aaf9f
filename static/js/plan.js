import { find } from "./dom.js";
import { startDraft } from "./drafts/form.js";
import { announce } from "./task.js";

const plan = find("#plan-text");
const button = find("#plan-annotate", HTMLButtonElement);
/** @type {{text: string, rect: DOMRect} | null} */
let selected = null;
let pressing = false;

// A tap on the button clears a phone's selection before the click arrives.
addEventListener("pointerdown", (event) => (pressing = button.contains(/** @type {Node} */ (event.target))));

document.addEventListener("selectionchange", readSelection);

function readSelection() {
  const selection = getSelection();
  const text = selection?.toString().trim();
  const inside = selection && text && plan.querySelector(".prose")?.contains(selection.anchorNode);
  if (!inside && pressing) return;
  selected = inside ? { text, rect: selection.getRangeAt(0).getBoundingClientRect() } : null;
  button.disabled = !selected;
}

button.onclick = () => {
  if (selected)
    startDraft("plan_comments", { selected_text: selected.text }, { invoker: plan, beside: selected.rect });
};

// Static text has no caret, so arrows select passage by passage. Shift widens the selection.
plan.addEventListener("keydown", (event) => {
  if (event.target !== plan) return;
  if (event.key === "Enter") button.click();
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") step(event);
  else return;
  event.preventDefault();
});

/** @param {KeyboardEvent} event */
function step({ key, shiftKey }) {
  const passages = [...plan.querySelectorAll(".prose :is(h1, h2, h3, h4, p, pre, tr, li:not(:has(> p)))")];
  const selection = /** @type {Selection} */ (getSelection());
  const at = selected ? passages.findLastIndex((each) => each.contains(selection.focusNode)) : -1;
  const next = passages[key === "ArrowDown" ? at + 1 : Math.max(0, at - 1)];
  if (!next) return;
  if (shiftKey && selected) selection.extend(next, next.childNodes.length);
  else selection.selectAllChildren(next);
  next.scrollIntoView({ block: "nearest" });
  readSelection();
  announce(next.textContent);
}
