// Reports how the things that were marked look now.
import { findText } from "../markers/quote.js";
import { boxOf, captureRect, intersection, viewport } from "../page/geometry.js";
import { currentPage } from "../page/route.js";
import { snapshotOf } from "../snapshot/element.js";
import { report } from "../workbench.js";
import { hoverStylesOf } from "./hover.js";
import { settled } from "./settle.js";
import { successorOf } from "./successor.js";

/** @import { Anchor, CaptureRect, Sought } from "../envelopes.js" */

let latest = 0;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {Sought[]} anchors @param {Anchor} [shown] The one that the user asked to see. */
export function inspect(anchors, shown) {
  const [mine, asked] = [++latest, place()];
  // The page may still be building itself.
  if (shown && !show(shown)) settled().then(() => place() === asked && show(shown));
  // A look that has begun goes on, or a page that keeps prompting new ones would never be seen.
  queue = queue.then(() => (mine === latest ? lookAt(anchors, asked) : undefined)).catch(console.warn);
}

/** @param {Sought[]} anchors @param {string} asked */
async function lookAt(anchors, asked) {
  await settled();
  for (const anchor of anchors) {
    if (place() !== asked) return;
    const seen = await (anchor.kind === "screenshot" ? lookAtRegion(anchor) : lookAtElement(anchor));
    report("sighting", { id: anchor.id, round: anchor.round, viewport_width: innerWidth, ...seen });
  }
}

function place() {
  const { route, hash_route } = currentPage();
  return route + hash_route;
}

/** @param {Anchor} anchor @returns {boolean} whether it was there */
function show(anchor) {
  const element = successorOf(anchor);
  const rect = anchor.capture_rect;
  if (element) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  else if (rect) scrollToPlaceOf(rect);
  return Boolean(element) || (anchor.kind === "screenshot" && scrollY >= (rect?.scroll_y ?? 0));
}

/** As the page was scrolled then, and further if the window has become shorter. @param {CaptureRect} rect */
function scrollToPlaceOf({ scroll_x, scroll_y, y, height }) {
  const beyond = Math.min(y, Math.max(0, y + height - viewport().height));
  scrollTo({ left: scroll_x, top: scroll_y + beyond, behavior: "instant" });
}

/** @param {Anchor} anchor */
async function lookAtElement(anchor) {
  const element = successorOf(anchor);
  if (!element) return {};
  return {
    rect: captureRect(boxOf(element)),
    quoted: Boolean(anchor.selected_text && findText(anchor.selected_text, anchor.text_anchor)),
    hover_styles: hoverStylesOf(element),
    element: await snapshotOf(element),
  };
}

/**
 * Only what is in view can be drawn. The page is read without a pause and is back in its place before
 * the browser paints, so the user sees no movement.
 * @param {Anchor} anchor
 */
async function lookAtRegion({ capture_rect: saved }) {
  if (!saved) return {};
  const { screenshot } = await import("../screenshot/screenshot.js");
  const [left, top] = [scrollX, scrollY];
  let rect;
  let drawing;
  try {
    scrollToPlaceOf(saved);
    const [x, y] = [saved.document_x - scrollX, saved.document_y - scrollY].map(Math.round);
    const region = intersection({ x, y, width: saved.width, height: saved.height }, viewport());
    rect = region && captureRect(region);
    drawing = region && screenshot(region);
  } finally {
    if (left !== scrollX || top !== scrollY) scrollTo({ left, top, behavior: "instant" });
  }
  const png = await drawing?.catch(console.warn);
  return png ? { rect, png } : {};
}
