// From a position in a served module to its place in the file as it is now.
import { AnyMap, originalPositionFor } from "../../vendor/trace-mapping/trace-mapping.js";
import { download } from "../page/download.js";

/** @typedef {{source: string, line: number, column: number, lines?: string[]}} Position */

/** @param {string} url @param {RequestCache} cache */
export async function compiledModule(url, cache) {
  const served = url.startsWith("http");
  const code = served ? await (await download(url, cache)).text() : "";
  const link = served ? [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1] : nextMapOf(url);
  if (!link) return;
  const inline = link.match(/^data:.*?base64,(.*)/)?.[1];
  const mapUrl = inline ? url : new URL(link, served ? url : location.href).href;
  // Decoded here, because a page's policy may not let it fetch a data URL.
  const file = inline
    ? new Blob([Uint8Array.from(atob(inline), (byte) => byte.charCodeAt(0))])
    : await download(mapUrl, served ? cache : "no-store");
  const map = new AnyMap(await file.text(), mapUrl);
  /** @param {string} source */
  const linesOf = (source) => map.sourcesContent?.[map.resolvedSources.indexOf(source)]?.split("\n");
  /** @param {number} line @param {number} column @returns {Position | undefined} */
  const original = (line, column) => {
    const found = originalPositionFor(map, { line, column });
    return found.line && found.source
      ? { ...found, source: found.source, lines: linesOf(found.source) }
      : undefined;
  };
  return { code, original, linesOf, sourceLines: linesOf(map.resolvedSources[0]) };
}

/** Next.js gives out the maps of what ran on its server or from a string. @param {string} url */
function nextMapOf(url) {
  const onServer = url.match(/^\w+:\/\/React\/[^/]+\/(.*?)(\?\d+)?$/)?.[1];
  const filename = onServer ? decodeURI(onServer) : url;
  return "next" in window ? `/__nextjs_source-map?${new URLSearchParams({ filename })}` : undefined;
}

/** If the file has been edited since, its line is the only one that reads the same. @param {string} url @param {Position} position */
export async function currentLine(url, { source, line, lines = [] }) {
  const now = (await compiledModule(url, "no-store"))?.linesOf(source) ?? [];
  if (lines.slice(0, line).every((text, index) => text === now[index])) return line;
  const [before, after] = [lines, now].map((file) =>
    file.flatMap((text, index) => (text.trim() === lines[line - 1].trim() ? [index + 1] : [])),
  );
  return before.length === 1 && after.length === 1 ? after[0] : undefined;
}

/** Absolute for a file address, else relative to the served root. @param {string} address */
export function workspacePath(address) {
  const { protocol, pathname } = new URL(address);
  const path = decodeURIComponent(pathname);
  return protocol === "file:" ? path : path.replace(/^\/(?:@fs(?=\/))?/, "");
}
