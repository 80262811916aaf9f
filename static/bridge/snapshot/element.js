// Everything that a capture says about an element.
import { identityOf } from "./identity.js";
import { markupOf } from "./markup.js";
import { selectorOf } from "./selector.js";
import { sourceOf } from "./source.js";
import { stylesOf } from "./styles.js";

/** @param {Element} element @returns {Promise<import("../envelopes.js").ElementSnapshot>} */
export async function snapshotOf(element) {
  const snapshot = {
    ...identityOf(element),
    outer_html: markupOf(element),
    selector: selectorOf(element),
    styles: stylesOf(element),
    source: await sourceOf(element),
  };
  return withoutGaps(snapshot);
}

/** The schema is closed, and an undefined field would still travel. @template T @param {T} fields @returns {T} */
export function withoutGaps(fields) {
  return JSON.parse(JSON.stringify(fields));
}
