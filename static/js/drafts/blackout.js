// Lets the user drag over a draft's screenshot to paint that part black, before it leaves the browser.
import { find } from "../dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Part In fractions of the image. */

const picture = find("#draft-picture");
const toggle = find("#draft-blackout");
const shade = find(".shade", HTMLElement, picture);

/** @param {(part: Part) => unknown} blackOut */
export function onBlackOut(blackOut) {
  toggle.onclick = () => {
    toggle.ariaPressed = String(toggle.ariaPressed !== "true");
  };
  picture.onpointerdown = (press) => {
    if (toggle.ariaPressed !== "true") return;
    press.preventDefault();
    picture.setPointerCapture(press.pointerId);
    picture.onpointermove = (move) => show(between(press, move));
    picture.onpointerup = (release) => blackOut(between(press, release));
    picture.onlostpointercapture = () => {
      picture.onpointermove = picture.onpointerup = null;
      shade.hidden = true;
    };
  };
}

// A quick drag would count as a fling, and the browser drops the tap that follows one.
picture.addEventListener("touchmove", (event) => toggle.ariaPressed === "true" && event.preventDefault());

/** @param {PointerEvent} from @param {PointerEvent} to @returns {Part} */
function between(from, to) {
  const box = picture.getBoundingClientRect();
  const inside = (/** @type {number} */ fraction) => Math.min(1, Math.max(0, fraction));
  const xs = [from, to].map(({ clientX }) => inside((clientX - box.x) / box.width));
  const ys = [from, to].map(({ clientY }) => inside((clientY - box.y) / box.height));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** @param {Part} part */
function show({ x, y, width, height }) {
  const sides = Object.entries({ left: x, top: y, width, height });
  for (const [side, fraction] of sides) shade.style.setProperty(side, `${100 * fraction}%`);
  shade.hidden = false;
}

/** @param {Blob} png @param {Part} part */
export async function blackedOut(png, { x, y, width, height }) {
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
