// Shows what a draft captured. Everything from the page goes in as text.
import { fill, find } from "../dom.js";

/** @param {HTMLElement} dialog @param {import("./store.js").Draft} draft */
export function showSummary(dialog, { fields, image }) {
  const slot = (/** @type {string} */ name) => find(`[data-slot=${name}]`, HTMLElement, dialog);
  const element = fields.element_snapshot ?? fields.text_anchor?.containing_element;
  const source = element?.source;
  const texts = {
    quote: fields.selected_text?.replace(/\s+/g, " ").slice(0, 600),
    label: element && (element.selector ?? element.tag),
    size: image && fill(dialog.dataset.size ?? "", image),
    source: source && [source.file, source.line].filter(Boolean).join(":"),
    html: element?.outer_html,
    errors: fields.diagnostics?.map((/** @type {{text: string}} */ { text }) => text).join("\n"),
  };
  for (const [name, text] of Object.entries(texts))
    Object.assign(slot(name), { textContent: text ?? "", hidden: !text });
  slot("details").hidden = !texts.html;
  slot("diagnostics").hidden = !texts.errors;

  const thumbnail = /** @type {HTMLImageElement} */ (slot("image"));
  URL.revokeObjectURL(thumbnail.src);
  slot("screenshot").hidden = !image;
  if (!image) return;
  Object.assign(thumbnail, { width: image.width, height: image.height });
  thumbnail.src = URL.createObjectURL(image.png);
  thumbnail.alt = fill(dialog.dataset.alt ?? "", { source: fields.source_label });
}
