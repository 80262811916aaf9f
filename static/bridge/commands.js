// Carries out the workbench's commands. Capturing and markers load when they are first needed.
import { SHORTCUTS, typesLetter } from "./envelopes.js";
import { intercept, swallow } from "./page/events.js";
import { hideDepartures } from "./page/focus.js";
import { currentPage, historyEntry, navigate, watchPage } from "./page/route.js";
import { connect, report } from "./workbench.js";

/** @type {typeof import("./modes/capture.js") | undefined} */
let capture;
/** @type {typeof import("./markers/markers.js") | undefined} */
let markers;
let greeted = false;

/** @type {Record<string, (command: any) => unknown>} */
const COMMANDS = {
  hello() {
    if (!greeted) watchPage(onPageChange);
    greeted = true;
    report("entry", { key: historyEntry() });
    report("page", currentPage());
  },
  async start({ mode }) {
    capture ??= await import("./modes/capture.js");
    capture.start(mode);
    report("started");
  },
  cancel: () => capture?.stop(),
  confirm: () => capture?.confirm(),
  async project({ anchors }) {
    if (anchors.length) markers ??= await import("./markers/markers.js");
    markers?.project(anchors);
  },
  reveal: ({ id }) => markers?.reveal(id),
  inspect: async ({ anchors, shown }) => (await import("./review/inspect.js")).inspect(anchors, shown),
  navigate: ({ to, firstEntry }) => navigate(to, firstEntry),
};

/** @param {import("./workbench.js").Boot} boot */
export function obey(boot) {
  // One at a time, so that a cancel cannot overtake a start that is still loading.
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  connect(boot, (command) => {
    queue = queue.then(() => COMMANDS[command.command]?.(command)).catch(console.warn);
  });
  intercept("keydown", onShortcut);
  hideDepartures();
}

/** @param {boolean} moved Whether the route changed, and not only the title. */
function onPageChange(moved) {
  if (moved) capture?.restart();
  report("page", currentPage());
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const key = [...SHORTCUTS].find((letter) => event.code === `Key${letter}`);
  if (!key || !event.altKey || !event.shiftKey || event.ctrlKey || event.metaKey || typesLetter(event))
    return;
  swallow(event);
  if (!event.repeat) report("shortcut", { key });
}
