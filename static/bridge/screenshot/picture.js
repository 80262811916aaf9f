// A document's viewport as a self-contained SVG image, which the browser lays out and paints as it did the page.
import { viewport } from "../page/geometry.js";
import { declarationsOf, layoutDensity, resetDeclarations } from "./declarations.js";
import { copyPage } from "./elements.js";
import { embedFonts } from "./fonts.js";
import { partClasses } from "./parts.js";
import { dataUrl, Scene, tag } from "./scene.js";
import { stickyOffsets } from "./scrolling.js";

/** @import { Box } from "../envelopes.js" */

/**
 * @param {Document} owner @param {Box} region Only this much needs to look right.
 * @returns {{url: Promise<string>, density: number}} `density` is the image's pixels to a CSS pixel.
 */
export function pictureOf(owner, region) {
  const scene = new Scene(owner, region, stickyOffsets(owner));
  // Lines and letters snap to device pixels, so the copy is laid out in those too.
  const density = layoutDensity();
  const { width, height } = viewport(owner);
  const { scrollX, scrollY, innerWidth, innerHeight } = owner.defaultView ?? window;
  scene.parts = partClasses(scene);
  const page = tag(
    "div",
    {
      style: `position:relative;display:flow-root;width:${width}px;height:${height}px;left:${-scrollX}px;top:${-scrollY}px`,
    },
    copyPage(scene),
  );
  const root = tag(
    "div",
    { xmlns: "http://www.w3.org/1999/xhtml", style: `zoom:${density}` },
    ground(scene) + page,
  );
  const content = tag("foreignObject", { width: width * density, height: height * density }, root);
  const styles = tag("style", {}, scene.later(embedFonts(owner)) + scene.stylesheet(resetDeclarations()));
  const size = { width: Math.ceil(innerWidth * density), height: Math.ceil(innerHeight * density) };
  const rem = getComputedStyle(owner.documentElement).fontSize;
  const svg = tag(
    "svg",
    { xmlns: "http://www.w3.org/2000/svg", ...size, "font-size": rem },
    styles + content,
  );
  return {
    url: scene.complete(svg).then((text) => dataUrl(new Blob([text], { type: "image/svg+xml" }))),
    density,
  };
}

/**
 * The root's or the body's background covers the whole window, though it is placed by the root's box.
 * Clear borders stretch a box of that size to the window's edges.
 * @param {Scene} scene
 */
function ground(scene) {
  const root = scene.owner.documentElement;
  const { top, left, right, bottom, width, height } = root.getBoundingClientRect();
  const view = viewport(scene.owner);
  const borders = [top, view.width - right, view.height - bottom, left].map((gap) =>
    Math.ceil(Math.max(0, gap)),
  );
  const background = scene.classFor({
    ...declarationsOf(scene.groundSource, { only: /^background/ }),
    position: "absolute",
    inset: `${top - borders[0]}px auto auto ${left - borders[3]}px`,
    width: `${width}px`,
    height: `${height}px`,
    border: "solid transparent",
    "border-width": borders.map((gap) => `${gap}px`).join(" "),
    "background-clip": "border-box",
  });
  const blank = scene.classFor({
    ...declarationsOf(root, { only: /^color-scheme$/ }),
    position: "absolute",
    inset: "0",
    background: scene.owner === document ? "Canvas" : "none",
  });
  return tag("div", { class: blank }) + tag("div", { class: background });
}
