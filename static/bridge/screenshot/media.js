// Images, canvases, videos and frames, each as the image that it shows now.

import { download } from "../page/download.js";
import { viewport } from "../page/geometry.js";
import { pictureOf } from "./picture.js";
import { dataUrl } from "./scene.js";

/** @import { Scene } from "./scene.js" */

/** Hatching marks what another origin does not let the page read. */
const UNREADABLE = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg"><pattern id="p" width="12" height="12" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M0 0h12v12H0" fill="#ddd"/><path d="M0 0h6v12H0" fill="#ccc"/></pattern><rect width="100%" height="100%" fill="url(#p)"/></svg>`,
)}`;

/** @param {Element} element */
export function isMedia(element) {
  return /^(?:img|canvas|video|audio|iframe|embed|object)$/.test(element.localName);
}

/** The attributes of the `img` that stands for the element. @param {any} element @param {Scene} scene */
export function imageFor(element, scene) {
  if (element.localName === "img" && !element.naturalWidth) return { src: "data:,", alt: element.alt };
  return { src: scene.later(contentOf(element).catch(() => UNREADABLE)) };
}

/** @param {any} element @returns {Promise<string>} */
async function contentOf(element) {
  if (element.contentDocument)
    return pictureOf(element.contentDocument, viewport(element.contentDocument)).url;
  if (element.localName === "img") {
    return download(element.currentSrc).then(dataUrl, () =>
      drawn(element, element.naturalWidth, element.naturalHeight),
    );
  }
  if (element.poster && !element.played.length) return download(element.poster).then(dataUrl);
  // WebGL keeps its pixels only for the frame in which it drew them.
  await new Promise(requestAnimationFrame);
  return drawn(element, element.videoWidth ?? element.width, element.videoHeight ?? element.height);
}

/** @param {CanvasImageSource} source @param {number} width @param {number} height */
function drawn(source, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(source, 0, 0);
  return canvas.toDataURL();
}
