// Lets the user choose a part of a draft's screenshot to paint black, before it leaves the browser.
import { find } from "../dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Part In fractions of the image. */

const picture = find("#draft-picture");
const toggle = find("#draft-blackout");
const shade = find(".shade", HTMLElement, picture);
const STEP = 0.05;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const isOn = () => toggle.ariaPressed === "true";
const between = (/** @type {number} */ least, /** @type {number} */ value, most = 1) =>
  Math.min(most, Math.max(least, value));

/** @param {(paint: (png: Blob) => Promise<Blob>) => unknown} repaint */
export function onBlackOut(repaint) {
  const blackOut = (/** @type {Part} */ part) => repaint((png) => blackedOut(png, part));
  toggle.onclick = () => turn(!isOn());
  turn(false);
  followPointer(blackOut);
  followKeys(blackOut);
  toggle.hidden = false;
}

// A quick drag would count as a fling, and the browser drops the tap that follows one.
picture.addEventListener("touchmove", (event) => isOn() && event.preventDefault());

/** @param {boolean} on */
function turn(on) {
  toggle.ariaPressed = String(on);
  picture.tabIndex = on ? 0 : -1;
  if (on) picture.focus();
}

/** @param {(part: Part) => unknown} blackOut */
function followPointer(blackOut) {
  picture.onpointerdown = (press) => {
    if (!isOn()) return;
    press.preventDefault();
    picture.setPointerCapture(press.pointerId);
    picture.onpointermove = (move) => show(dragged(press, move));
    picture.onpointerup = (release) => blackOut(dragged(press, release));
    picture.onlostpointercapture = () => {
      picture.onpointermove = picture.onpointerup = null;
      shade.hidden = true;
    };
  };
}

/** @param {PointerEvent} from @param {PointerEvent} to @returns {Part} */
function dragged(from, to) {
  const box = picture.getBoundingClientRect();
  const xs = [from, to].map(({ clientX }) => between(0, (clientX - box.x) / box.width));
  const ys = [from, to].map(({ clientY }) => between(0, (clientY - box.y) / box.height));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** @param {(part: Part) => unknown} blackOut */
function followKeys(blackOut) {
  let part = { x: 0.25, y: 0.25, width: 0.5, height: 0.5 };
  picture.onblur = () => (shade.hidden = true);
  picture.onkeydown = (event) => {
    if (!isOn()) return;
    if (ARROWS[event.key]) {
      part = steered(part, event);
      show(part);
    } else if (event.key === "Enter") {
      if (!shade.hidden) blackOut(part);
      shade.hidden = true;
    } else if (event.key === "Escape") {
      turn(false);
      toggle.focus();
    } else return;
    event.preventDefault();
    // Escape would otherwise discard the draft.
    event.stopPropagation();
  };
}

/** @param {Part} part @param {KeyboardEvent} event @returns {Part} */
function steered({ x, y, width, height }, { key, shiftKey }) {
  const [dx, dy] = ARROWS[key].map((sign) => sign * STEP);
  return shiftKey
    ? { x, y, width: between(STEP, width + dx, 1 - x), height: between(STEP, height + dy, 1 - y) }
    : { x: between(0, x + dx, 1 - width), y: between(0, y + dy, 1 - height), width, height };
}

/** @param {Part} part */
function show({ x, y, width, height }) {
  const sides = Object.entries({ left: x, top: y, width, height });
  for (const [side, fraction] of sides) shade.style.setProperty(side, `${100 * fraction}%`);
  shade.hidden = false;
}

/** @param {Blob} png @param {Part} part */
async function blackedOut(png, { x, y, width, height }) {
  const image = await createImageBitmap(png);
  const canvas = new OffscreenCanvas(image.width, image.height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(image, 0, 0);
  // Whole pixels, because a half-covered one would keep a trace.
  const [left, top] = [Math.floor(x * image.width), Math.floor(y * image.height)];
  const [right, bottom] = [Math.ceil((x + width) * image.width), Math.ceil((y + height) * image.height)];
  context.fillRect(left, top, right - left, bottom - top);
  return canvas.convertToBlob();
}
