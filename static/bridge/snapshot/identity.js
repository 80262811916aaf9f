// What an element is and says: the part of a snapshot by which it is recognised later.
import { bounded } from "../workbench.js";
import { holdsSecret, maskSecrets } from "./secrets.js";

/** @param {Element} element */
export function identityOf(element) {
  return {
    tag: bounded(element.localName),
    id: tidy(element.getAttribute("id")),
    classes: [...element.classList].slice(0, 100).map((name) => bounded(name)),
    role: tidy(element.getAttribute("role")),
    accessible_label: tidy(accessibleLabel(element)),
    visible_text: tidy(visibleText(element)),
  };
}

/** The shortest useful identity. @param {Element} element */
export function labelOf(element) {
  const id = element.getAttribute("id");
  const classes = [...element.classList].slice(0, 2);
  return bounded([element.localName + (id ? `#${id}` : ""), ...classes].join("."), 120);
}

/** @param {Element} element */
function accessibleLabel(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named = ids.flatMap((id) => root.getElementById(id) ?? []);
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return [
    named.map(visibleText).join(" "),
    element.getAttribute("aria-label"),
    [...(labels ?? [])].map(visibleText).join(" "),
    ...["alt", "title", "placeholder"].map((name) => element.getAttribute(name)),
  ].find(Boolean);
}

/** @param {Element} element */
function visibleText(element) {
  if (element.localName === "textarea" && holdsSecret(element)) return "";
  // biome-ignore lint/performance/useDomNodeTextContent: hidden text is not what the user pointed at
  return /** @type {HTMLElement} */ (element).innerText ?? element.textContent;
}

/** @param {string | null | undefined} text */
function tidy(text) {
  return (
    bounded(
      maskSecrets(text ?? "")
        .replace(/\s+/g, " ")
        .trim(),
    ) || undefined
  );
}
