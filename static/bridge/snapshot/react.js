// Where React made an element. Its positions are in compiled code, so each is mapped and then checked.
import { compiledModule, currentLine, workspacePath } from "./sourcemap.js";

/** @import { Source } from "../envelopes.js" */

const LIBRARY = /node_modules/;
const FRAME = /((?:https?|about|rsc|webpack-internal):\/\/.*):(\d+):(\d+)\)?$/;

/**
 * What a library rendered is traced to where the app used that library.
 * @param {any} fiber @returns {Promise<Source | undefined>}
 */
export async function reactSource(fiber) {
  const current = currentFibers(fiber);
  for (; fiber; fiber = fiber._debugOwner) {
    if (current.has(fiber.alternate)) fiber = fiber.alternate;
    // Past its limit of elements, React gives all of them one meaningless stack.
    if (fiber._debugStack?.stack.includes("UnknownOwner")) return;
    const found = await (fiber._debugSource ? fromDebugSource(fiber) : fromDebugStack(fiber));
    if (found && !LIBRARY.test(found.file)) return { ...found, component: nameOf(fiber._debugOwner) };
  }
}

/** React keeps two of each fiber, and an element may point to the one from before the last update. @param {any} fiber */
function currentFibers(fiber) {
  while (fiber.return) fiber = fiber.return;
  const current = new Set([fiber.stateNode.current]);
  for (const { child, sibling } of current) for (const next of [child, sibling]) if (next) current.add(next);
  return current;
}

/** React 18. Some Vite plugins add lines above the code before these numbers are taken. @param {any} fiber */
async function fromDebugSource(fiber) {
  const { fileName: file, lineNumber, columnNumber } = fiber._debugSource;
  const vite = /** @type {HTMLScriptElement | null} */ (
    document.querySelector('script[src$="/@vite/client"]')
  );
  if (!vite || LIBRARY.test(file)) return { file, line: lineNumber };
  const url = new URL(`../@fs/${file.replace(/^\//, "")}`, vite.src).href;
  const compiled = await compiledModule(url, "no-store").catch(() => undefined);
  if (!compiled) return { file };
  const numbers = compiled.code.search(
    new RegExp(`lineNumber: ${lineNumber},\\s*columnNumber: ${columnNumber}\\b`),
  );
  const before = compiled.code.slice(0, Math.max(0, numbers)).split("\n");
  const mapped = compiled.original(before.length, before[before.length - 1].length);
  const claimed = { line: lineNumber, column: columnNumber - 1, lines: compiled.sourceLines };
  const position = [mapped, claimed].find((each) => each && opensTag(each, fiber));
  return { file, line: position?.line };
}

/** React 19. The stack's first frame is the JSX runtime and its second the caller. @param {any} fiber */
async function fromDebugStack(fiber) {
  const frames = String((latestElement(fiber) ?? fiber)._debugStack?.stack)
    .split("\n")
    .filter((line) => /^\s+at |@/.test(line));
  const [, url, line, column] = frames[1]?.match(FRAME) ?? [];
  if (!url || LIBRARY.test(url)) return;
  // The stack may be from before a hot update, so the code that ran then is wanted.
  const position = (await compiledModule(url, "force-cache"))?.original(Number(line), Number(column) - 1);
  if (!position) return url.startsWith("http") ? { file: workspacePath(url) } : undefined;
  return {
    file: workspacePath(position.source),
    line: opensTag(position, fiber) ? await currentLine(url, position) : undefined,
  };
}

/** A fiber keeps its first stack through hot updates; its parent may hold the element as last written. @param {any} fiber */
function latestElement(fiber) {
  const siblings = [fiber.return?.memoizedProps?.children].flat(9);
  // What a server component rendered may arrive wrapped, as something to wait for.
  const elements = siblings.map((child) => child?._payload?.value ?? child);
  return elements.find((element) => element?._debugStack && element.props === fiber.memoizedProps);
}

/** @param {{line: number, column: number, lines?: string[]}} position @param {any} fiber */
function opensTag({ line, column, lines }, { type }) {
  const tag = lines?.[line - 1]?.slice(column).match(/^<([\w.:-]+)/)?.[1];
  return Boolean(tag) && (typeof type !== "string" || tag === type || /[A-Z.]/.test(String(tag)));
}

/** @param {any} owner A fiber, or the record of a server component. @returns {string | undefined} */
function nameOf(owner) {
  const type = owner?.type ?? owner;
  return type?.displayName || type?.name || type?.render?.name;
}
