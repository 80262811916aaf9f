import { snapdom } from "../../vendor/snapdom/snapdom.js";
import { host } from "../overlay.js";
import { inDocument } from "../page/geometry.js";

/** @param {import("../envelopes.js").Box} region */
export async function screenshot(region) {
  const options = { clip: inDocument(region), exclude: host.localName, backgroundColor: "#fff" };
  return (await snapdom.toBlob(document.documentElement, { ...options, format: "png" })).arrayBuffer();
}
