import { find } from "./dom.js";
import { startDraft } from "./drafts/form.js";

const plan = find("#plan-text");
const button = find("#plan-annotate", HTMLButtonElement);
/** @type {{text: string, rect: DOMRect} | null} */
let selected = null;
let pressing = false;

// A tap on the button clears a phone's selection before the click arrives.
addEventListener("pointerdown", (event) => (pressing = button.contains(/** @type {Node} */ (event.target))));

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = selection?.toString().trim();
  const inside = selection && text && plan.querySelector(".prose")?.contains(selection.anchorNode);
  if (!inside && pressing) return;
  selected = inside ? { text, rect: selection.getRangeAt(0).getBoundingClientRect() } : null;
  button.disabled = !selected;
});

button.onclick = () => {
  if (selected)
    startDraft("plan_comments", { selected_text: selected.text }, { invoker: button, beside: selected.rect });
};
