// Everything that the bridge draws: one shadow root, above the page's dialogs, out of reach of its styles.
import { adopt } from "./page/styles.js";

/** @import { Box } from "./envelopes.js" */

const CSS = `
:host { all: initial !important; display: contents !important; }
[popover] {
  all: initial; position: fixed; inset: 0; overflow: clip; pointer-events: none; direction: ltr;
  font: 600 12px/20px system-ui, sans-serif; color: #fff; --accent: #5b54e8;
}
[popover]::backdrop { display: none; }
[popover] > * { all: unset; position: absolute; box-sizing: border-box; }
[popover] > [hidden] { display: none; }
[popover] > .outline, [popover] > .region { outline: 2px solid var(--accent); }
[popover] > .outline { background: #5b54e826; box-shadow: 0 0 0 3px #fff; }
[popover] > .region { box-shadow: 0 0 0 3px #fff, 0 0 0 200vmax #0006; }
[popover] > .caret { outline: 1px solid var(--accent); }
[popover] > .label {
  max-width: 100%; padding: 0 6px; border-radius: 4px; background: var(--accent);
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis;
}
[popover] > .shield { inset: 0; pointer-events: auto; cursor: crosshair; touch-action: none; }
[popover] > .mark { outline: 1px dashed var(--accent); background: #5b54e814; }
[popover] > .badge {
  z-index: 1; border-radius: 50%; background: var(--accent); box-shadow: 0 0 0 2px #fff, 0 1px 6px #0008;
  display: grid; place-content: center; pointer-events: auto; cursor: pointer;
}
[popover] > .badge[hidden] { display: none; }
[popover] > .badge:focus-visible { outline: 2px solid var(--accent); outline-offset: 3px; }
[popover].capturing > .badge { pointer-events: none; opacity: 0.5; }
`;

export const host = document.createElement("kandev-overlay");
export const layer = document.createElement("div");
layer.popover = "manual";
const root = host.attachShadow({ mode: "open" });
root.append(layer);
adopt(root, CSS);
// The top layer stacks in order of opening.
addEventListener("toggle", () => host.isConnected && raise(), true);

/** A new, hidden shape that lasts until `signal` aborts. @param {string} className @param {AbortSignal} signal */
export function draw(className, signal, tag = "div") {
  const shape = Object.assign(document.createElement(tag), { className, hidden: true });
  layer.append(shape);
  signal.addEventListener("abort", () => {
    shape.remove();
    if (!layer.firstChild) host.remove();
  });
  return shape;
}

/** Shows a shape over a box, or hides it. @param {HTMLElement} shape @param {Partial<Box> | null} box */
export function place(shape, box) {
  shape.hidden = !box;
  if (!box) return;
  if (!host.isConnected) mount(document.documentElement);
  // Boxes are measured with the page's CSS zoom already applied.
  layer.style.zoom = String(1 / (host.parentElement?.currentCSSZoom ?? 1));
  const [left, top, width, height] = [box.x, box.y, box.width, box.height].map((n) =>
    n === undefined ? "" : `${n}px`,
  );
  Object.assign(shape.style, { left, top, width, height });
}

/** @param {Element} parent */
export function mount(parent) {
  parent.append(host);
  raise();
}

function raise() {
  layer.togglePopover(false);
  layer.togglePopover(true);
}

/**
 * Lends an element that none of the page's rules reach.
 * @template T @param {string} tag @param {(probe: HTMLElement) => T} measure
 */
export function withProbe(tag, measure) {
  const probe = root.appendChild(document.createElement(tag));
  const mounted = host.isConnected;
  if (!mounted) document.documentElement.append(host);
  try {
    return measure(probe);
  } finally {
    probe.remove();
    if (!mounted) host.remove();
  }
}
