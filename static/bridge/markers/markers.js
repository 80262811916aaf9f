// Numbered markers on what was captured. They move when the page says that something changed, and never poll.
import { draw, layer, place } from "../overlay.js";
import { intercept, swallow } from "../page/events.js";
import { boxOf, contains, intersection, pointOf, union, viewport, visiblePart } from "../page/geometry.js";
import { boxesOf } from "../page/text.js";
import { allRoots, elementOf } from "../page/tree.js";
import { report } from "../workbench.js";
import { locate } from "./locate.js";

/** @import { Anchor, Box } from "../envelopes.js" */
/** @typedef {{anchor: Anchor, target: import("./locate.js").Target, mark: HTMLElement, badge: HTMLElement}} Marker */

const BADGE = 24;
/** A page that changes all the time is searched no more often than this. */
const SEARCH_MS = 250;
const MOVEMENTS = "scroll load toggle transitionend animationend".split(" ");

/** @type {Marker[]} */
let markers = [];
let life = new AbortController();
let reported = "";
let paintDue = false;
let searchDue = false;
const changes = new MutationObserver(() => searchSoon());
const sizes = new ResizeObserver(() => paintSoon());

/** @param {Anchor[]} anchors */
export function project(anchors) {
  life.abort();
  life = new AbortController();
  reported = "";
  markers = anchors.map((anchor) => create(anchor, life.signal));
  if (markers.length) {
    intercept("pointerdown pointerup mousedown mouseup click", onPress, life.signal);
    addEventListener("resize", searchSoon, { signal: life.signal });
  }
  search();
}

/** @param {Anchor} anchor @param {AbortSignal} signal @returns {Marker} */
function create(anchor, signal) {
  const badge = Object.assign(draw("badge", signal, "button"), { textContent: String(anchor.number) });
  badge.dataset.id = anchor.id;
  return { anchor, target: {}, mark: draw("mark", signal), badge };
}

/** By position, because behind a modal dialog a badge gets no events. @param {MouseEvent} event */
function onPress(event) {
  if (layer.classList.contains("capturing")) return;
  const byKey = event.type === "click" && !event.detail;
  const marker = markers.find(
    ({ badge }) =>
      event.composedPath().includes(badge) ||
      (!byKey && !badge.hidden && contains(boxOf(badge), pointOf(event))),
  );
  if (!marker) return;
  swallow(event);
  if (event.type === "click") report("marker", { id: marker.anchor.id });
}

function searchSoon() {
  paintSoon();
  if (searchDue) return;
  searchDue = true;
  setTimeout(search, SEARCH_MS);
}

function search() {
  searchDue = false;
  changes.disconnect();
  sizes.disconnect();
  for (const marker of markers) marker.target = locate(marker.anchor);
  paint();
  if (markers.length) watch();
  reportPlacement();
}

function watch() {
  // Scrolling and changes inside a shadow root or a frame are heard only there.
  for (const root of allRoots()) {
    changes.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
    for (const type of MOVEMENTS) {
      root.addEventListener(type, type === "scroll" ? paintSoon : searchSoon, {
        capture: true,
        signal: life.signal,
      });
    }
  }
  for (const element of [document.documentElement, ...markers.flatMap((marker) => holderOf(marker) ?? [])])
    sizes.observe(element);
}

function reportPlacement() {
  const [placed, missing] = [true, false].map((wanted) =>
    markers.filter((marker) => Boolean(boxFor(marker)) === wanted).map(({ anchor }) => anchor.id),
  );
  const placement = JSON.stringify([placed, missing]);
  if (placement !== reported) report("markers", { placed, missing });
  reported = placement;
}

function paintSoon() {
  if (!paintDue) requestAnimationFrame(paint);
  paintDue = true;
}

function paint() {
  paintDue = false;
  // All reading comes before any writing, which would make the browser lay out again.
  const view = viewport();
  const boxes = markers.map((marker) => {
    const box = boxFor(marker);
    return box && visiblePart(box, holderOf(marker));
  });
  /** @type {Box[]} */
  const taken = [];
  markers.forEach(({ mark, badge }, index) => {
    const box = boxes[index];
    place(mark, box);
    place(badge, box && freeCorner(box, view, taken));
  });
}

/** Nothing, while the target is gone or hidden. @param {Marker} marker @returns {Box | null} */
function boxFor({ target: { element, range, place: saved } }) {
  if (element) return element.getClientRects().length ? boxOf(element) : null;
  if (saved) return { ...saved, x: saved.x - scrollX, y: saved.y - scrollY };
  const boxes = range ? boxesOf(range) : [];
  return boxes.length ? union(boxes) : null;
}

/** @param {Marker} marker */
function holderOf({ target: { element, range } }) {
  return range ? elementOf(range.commonAncestorContainer) : element;
}

/** The box's top right corner, or beside the badges that are there. @param {Box} box @param {Box} view @param {Box[]} taken */
function freeCorner(box, view, taken) {
  const x = Math.max(2, Math.min(box.x + box.width - BADGE / 4, view.width - BADGE - 2));
  const corner = { x, y: Math.max(2, box.y - BADGE * 0.75), width: BADGE, height: BADGE };
  const step = (BADGE + 4) * (x > view.width / 2 ? -1 : 1);
  while (taken.some((other) => intersection(other, corner))) corner.x += step;
  taken.push(corner);
  return corner;
}

/** @param {string} id */
export function reveal(id) {
  const marker = markers.find(({ anchor }) => anchor.id === id);
  if (!marker) return;
  holderOf(marker)?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const box = boxFor(marker);
  // A saved rectangle has no element, and a passage may be far from the middle of a long one.
  if (box && !intersection(box, viewport())) {
    scrollBy({
      left: box.x + (box.width - innerWidth) / 2,
      top: box.y + (box.height - innerHeight) / 2,
      behavior: "instant",
    });
  }
  paint();
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  marker.mark.animate(
    { background: ["#5b54e866", "#5b54e814"] },
    { duration: still ? 1500 : 500, iterations: still ? 1 : 3 },
  );
}
