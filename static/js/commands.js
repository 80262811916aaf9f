// Suggests the agent's slash commands while the message is a slash and the start of a name.
import { find, isComposing, on } from "./dom.js";
import { onPush } from "./task.js";

/** @typedef {{name: string, description: string, hint: string}} Command */

const field = find("#composer-text", HTMLTextAreaElement);
const list = find("#commands");
const row = find("#command-template", HTMLTemplateElement);
let dismissed = "";
let shown = "";

function suggest() {
  const found = matches();
  // A push that changes nothing here leaves the selection alone.
  if (shown === JSON.stringify(found)) return;
  shown = JSON.stringify(found);
  list.replaceChildren(...found.map(option));
  list.hidden = !found.length;
  select(list.firstElementChild);
}

/** @returns {Command[]} */
function matches() {
  const typed = field.value.match(/^\/(\S*)$/)?.[1]?.toLowerCase();
  if (typed === undefined || field.value === dismissed) return [];
  /** @type {Command[]} */
  const offered = JSON.parse(find("#offered-commands").dataset.commands ?? "[]");
  const at = (/** @type {Command} */ { name }) => name.toLowerCase().indexOf(typed);
  const exact = (/** @type {Command} */ { name }) => Number(name.toLowerCase() === typed);
  return offered.filter((command) => at(command) >= 0).sort((a, b) => exact(b) - exact(a) || at(a) - at(b));
}

/** @param {Command} command @param {number} index */
function option(command, index) {
  const item = find("li", HTMLElement, document.importNode(row.content, true));
  item.id = `command-${index}`;
  item.dataset.command = `/${command.name}`;
  find("[data-slot=name]", HTMLElement, item).textContent = `/${command.name} ${command.hint}`;
  find("[data-slot=description]", HTMLElement, item).textContent = command.description;
  return item;
}

/** @param {Element | null} chosen */
function select(chosen) {
  for (const item of list.children) item.ariaSelected = String(item === chosen);
  if (chosen) field.setAttribute("aria-activedescendant", chosen.id);
  else field.removeAttribute("aria-activedescendant");
  chosen?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} item */
function complete(item) {
  field.value = `${item.dataset.command} `;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {KeyboardEvent} event */
function navigate(event) {
  if (list.hidden || event.target !== field || isComposing(event) || event.shiftKey) return;
  const current = find("[aria-selected=true]", HTMLElement, list);
  const completes = event.key === "Tab" || (event.key === "Enter" && field.value !== current.dataset.command);
  if (completes) complete(current);
  else if (event.key === "ArrowDown") select(current.nextElementSibling ?? list.firstElementChild);
  else if (event.key === "ArrowUp") select(current.previousElementSibling ?? list.lastElementChild);
  else if (event.key === "Escape") dismissed = field.value;
  else return;
  event.preventDefault();
  event.stopPropagation();
  suggest();
}

field.addEventListener("input", () => {
  dismissed = "";
  suggest();
});
onPush(suggest);
// On the way down, before Enter can send.
find("#composer").addEventListener("keydown", navigate, true);
// The field keeps the focus, and a phone its keyboard.
list.addEventListener("mousedown", (event) => event.preventDefault());
on("click", "#commands li", complete);
