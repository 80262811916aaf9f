// Where an element was written, from what frameworks leave on it in development. A line is never guessed.
import { boot, bounded } from "../workbench.js";

/** @import { Source } from "../envelopes.js" */

/** @param {Element} element @returns {Promise<Source | undefined>} */
export async function sourceOf(element) {
  const found =
    fromHtml(element) ??
    fromSvelte(element) ??
    fromAstro(element) ??
    fromVue(element) ??
    (await fromReact(element));
  if (typeof found?.file !== "string") return;
  return {
    file: bounded(found.file),
    line: Number.isInteger(found.line) && Number(found.line) > 0 ? found.line : undefined,
    component: typeof found.component === "string" && found.component ? bounded(found.component) : undefined,
  };
}

/** @param {Element} element @returns {Source | undefined} */
function fromHtml(element) {
  const line = element.getAttribute("data-kandev-line");
  // A nested frame is another file.
  if (line && boot.file && element.ownerDocument === document) return { file: boot.file, line: Number(line) };
}

/** @param {any} element @returns {Source | undefined} */
function fromSvelte(element) {
  const loc = element.__svelte_meta?.loc;
  if (!loc) return;
  // Versions before 5 also give `char`, and count lines differently.
  const line = "char" in loc ? undefined : loc.line;
  return { file: loc.file, line, component: componentIn(loc.file) };
}

/** @param {Element} element @returns {Source | undefined} */
function fromAstro(element) {
  const [file, place] = ["data-astro-source-file", "data-astro-source-loc"].map(
    (name) => element.getAttribute(name) ?? boot.astroSources.get(element)?.[name],
  );
  if (file) return { file, line: Number.parseInt(place ?? "", 10), component: componentIn(file) };
}

/** @param {any} element @returns {Source | undefined} */
function fromVue(element) {
  // A component's root element may hold the node of the component's tag, which its parent wrote.
  let node = element.__vnode;
  while (node?.component) node = node.component.subTree;
  // Slot content is mounted by one component and written in another, which its node names as `ctx`.
  const type = (node?.ctx ?? element.__vueParentComponent)?.type;
  if (type?.__file) return { file: type.__file, component: type.name ?? componentIn(type.__file) };
}

/** @param {any} element */
async function fromReact(element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  if (!key) return;
  // The capture is worth having without its source.
  return import("./react.js").then(({ reactSource }) => reactSource(element[key])).catch(() => undefined);
}

/** @param {string} file */
function componentIn(file) {
  return String(file).match(/([^/\\]+)\.\w+$/)?.[1];
}
