// The forms that edit a comment, a queue entry or the plan. They close only on success or Cancel.
import { find, on, submits } from "./dom.js";
import { forget } from "./kept.js";

/** @type {HTMLElement | null} */
let opener = null;

/** @param {HTMLElement} editor */
function closeEditor(editor) {
  forget(find("textarea", HTMLElement, editor));
  editor.remove();
  opener?.focus();
}

on("htmx:config:request", "[hx-target$=-editor]", (button, event) => {
  opener = button;
  const field = find(String(button.getAttribute("hx-target"))).querySelector("textarea");
  // Another editor would replace text that is not saved yet.
  if (field && field.value !== field.defaultValue) {
    event.preventDefault();
    field.focus();
  }
});

on("keydown", "[data-editor] textarea", (field, event) => {
  // In a plan, Enter is for new lines.
  if (!submits(event) || (field.closest("#plan-editor") && !event.ctrlKey && !event.metaKey)) return;
  event.preventDefault();
  field.closest("form")?.requestSubmit();
});

on("accepted", "[data-editor]", closeEditor);
on("reset", "[data-editor]", closeEditor);

// The user has now been told of the newer version, so saving again replaces it.
on("refused", "[data-editor]", (editor, { detail: { details } }) => {
  const item = details?.snapshot?.items.find(
    (/** @type {{id: string}} */ { id }) => id === editor.dataset.editor,
  );
  const version = (item ?? details)?.version;
  if (version !== undefined) find("[name=expected_version]", HTMLInputElement, editor).value = version;
});
