// The web fonts that a document has loaded, as rules that hold their files.

import { download } from "../page/download.js";
import { rulesIn, sheetsOf } from "./rules.js";
import { CSS_URL, dataUrl, escaped } from "./scene.js";

/** @typedef {{style: CSSFontFaceRule["style"], base: string}} Face */

/** @param {Document} owner */
export async function embedFonts(owner) {
  const loaded = new Set([...owner.fonts].filter((font) => font.status === "loaded").map(signature));
  if (!loaded.size) return "";
  const faces = (await Promise.all(sheetsOf(owner).map((sheet) => facesIn(sheet, owner.baseURI)))).flat();
  const used = faces.filter(({ style }) => loaded.has(signature(describedBy(style))));
  return escaped((await Promise.all(used.map(embed))).join(""));
}

/** @param {FontFace} font */
function signature({ family, weight, style, unicodeRange }) {
  return [family.replace(/["']/g, ""), weight, style, unicodeRange].join();
}

/** @param {Face["style"]} rule */
function describedBy(rule) {
  const [family, weight, style, unicodeRange] = [
    "font-family",
    "font-weight",
    "font-style",
    "unicode-range",
  ].map((name) => rule.getPropertyValue(name) || undefined);
  return new FontFace(family ?? "", "local(x)", { weight, style, unicodeRange });
}

/** @param {CSSStyleSheet} sheet @param {string} base @returns {Promise<Face[]>} */
async function facesIn(sheet, base) {
  const found = [...rulesIn(sheet)].map((rule) => {
    if (rule.type === CSSRule.FONT_FACE_RULE)
      return [{ style: rule.style, base: rule.parentStyleSheet.href ?? base }];
    return rule.type === "text/css" ? facesAt(rule.href).catch(() => []) : [];
  });
  return (await Promise.all(found)).flat();
}

/** A font service's sheet is closed to scripts, but may be fetched. @param {string} url */
async function facesAt(url) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(await (await download(url)).text());
  return [...sheet.cssRules].flatMap((rule) =>
    rule instanceof CSSFontFaceRule ? [{ style: rule.style, base: url }] : [],
  );
}

/** @param {Face} face */
async function embed({ style, base }) {
  const urls = [...style.getPropertyValue("src").matchAll(CSS_URL)].map((match) => match[1]);
  for (const url of urls.filter((each) => !/\.(?:eot|svg)\b/.test(each))) {
    const file = await download(new URL(url, base).href).then(dataUrl, () => "");
    if (file) return `@font-face{${style.cssText};src:url("${file}");font-display:block}`;
  }
  return urls.length ? "" : `@font-face{${style.cssText}}`;
}
