// A region of the page as a PNG within the limits.
import { limits } from "../workbench.js";
import { pictureOf } from "./picture.js";

/** @import { Box } from "../envelopes.js" */

const SHRINK = 0.7;
const ATTEMPTS = 4;

/**
 * Reads the page before its first pause, so that what is hovered now is hovered in the picture.
 * @param {Box} region @returns {Promise<ArrayBuffer | null>} null if no legible size is small enough
 */
export async function screenshot(region) {
  const { url, density } = pictureOf(document, region);
  const picture = new Image();
  picture.src = await url;
  await picture.decode();
  let scale = Math.min(
    devicePixelRatio,
    Math.sqrt(limits.screenshot_pixels / (region.width * region.height)),
  );
  for (let attempt = 0; attempt < ATTEMPTS; attempt++, scale *= SHRINK) {
    const png = await encode(paint(picture, density, region, scale));
    if (png.size <= limits.screenshot_bytes) return png.arrayBuffer();
  }
  return null;
}

/** @param {HTMLImageElement} picture @param {number} density @param {Box} region @param {number} scale */
function paint(picture, density, region, scale) {
  const [width, height] = [region.width, region.height].map((side) => Math.max(1, Math.floor(side * scale)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // Whole pixels, or every edge and letter would blur.
  const [left, top] = [region.x, region.y].map((distance) => -Math.round(distance * scale));
  pen.setTransform(scale / density, 0, 0, scale / density, left, top);
  pen.drawImage(picture, 0, 0);
  // The picture has an opaque ground, so a clear pixel means that the browser gave up on it.
  if (!pen.getImageData(width >> 1, height >> 1, 1, 1).data[3]) throw new Error("The page was not drawn.");
  return canvas;
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<Blob>} */
function encode(canvas) {
  return new Promise((resolve, reject) => {
    canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("The picture was not encoded."))));
  });
}
