// Text mode: the browser's own selection. The page stays usable until one is complete.
import { draw, place } from "../overlay.js";
import { intercept, swallow } from "../page/events.js";
import { outOfFrames, viewport } from "../page/geometry.js";
import { restyle } from "../page/styles.js";
import { allRoots, deepest, documentOf, focused, lineage } from "../page/tree.js";
import { describeText } from "../snapshot/text.js";

const CSS = `* { -webkit-user-select: text !important; user-select: text !important;
  -webkit-user-drag: none !important; cursor: text !important; }`;

/** Direction, the step, and the step with Ctrl or Alt held. @type {Record<string, string[]>} */
const MOVES = {
  ArrowLeft: ["left", "character", "word"],
  ArrowRight: ["right", "character", "word"],
  ArrowUp: ["backward", "line", "line"],
  ArrowDown: ["forward", "line", "line"],
  Home: ["backward", "lineboundary", "documentboundary"],
  End: ["forward", "lineboundary", "documentboundary"],
};

/** @param {AbortSignal} signal @param {() => void} take @returns {import("./capture.js").Reader} */
export function pickText(signal, take) {
  restyle(CSS, signal);
  // Of the page and its frames, the one last used. In a window that is not in front, the focus does not tell.
  let used = documentOf(deepest((root) => root.activeElement) ?? document);
  intercept("pointerdown keydown", (event) => (used = event.view.document), signal);
  /** @param {PointerEvent} event */
  const onRelease = (event) => {
    // A finger goes on to adjust the selection's handles, and then confirms.
    if (event.pointerType === "touch" || event.button !== 0 || !selectedRange(used)) return;
    swallow(event);
    take();
  };
  intercept("pointerup", onRelease, signal);
  intercept("dragstart", swallow, signal);
  selectInControls(signal);
  moveCaretByKeys(signal);
  return async () => {
    const range = selectedRange(used);
    if (!range) return "empty-selection";
    const outcome = await describeText(range);
    if (typeof outcome !== "string") documentOf(range.startContainer).getSelection()?.removeAllRanges();
    return outcome;
  };
}

/** @param {Document} owner */
function selectedRange(owner) {
  const selection = owner.getSelection();
  if (!selection?.rangeCount) return null;
  const shadowRoots = allRoots(owner).filter((root) => "host" in root);
  let [ends] = selection.getComposedRanges?.({ shadowRoots }) ?? [];
  // A Range lies in one tree, so a selection that crosses trees widens to their hosts.
  if (ends?.startContainer.getRootNode() !== ends?.endContainer.getRootNode())
    [ends] = selection.getComposedRanges();
  const { startContainer, startOffset, endContainer, endOffset } = ends ?? selection.getRangeAt(0);
  const range = owner.createRange();
  range.setStart(startContainer, startOffset);
  range.setEnd(endContainer, endOffset);
  return range.toString().trim() ? range : null;
}

/** A drag that starts on a button, or in Firefox on a link, selects nothing by itself. @param {AbortSignal} signal */
function selectInControls(signal) {
  /** @type {CaretPosition | null | undefined} */
  let start;
  /** @param {PointerEvent} event */
  const onPointer = (event) => {
    if (event.pointerType === "touch" || event.buttons !== 1) return;
    const target = /** @type {Element} */ (event.composedPath()[0]);
    const shadowRoots = event.composedPath().filter((node) => node instanceof ShadowRoot);
    const end = target.ownerDocument.caretPositionFromPoint?.(event.clientX, event.clientY, { shadowRoots });
    if (event.type === "pointerdown")
      start = [...lineage(target)].some((each) => each.matches("a, button")) ? end : null;
    else if (start && end)
      target.ownerDocument
        .getSelection()
        ?.setBaseAndExtent(start.offsetNode, start.offset, end.offsetNode, end.offset);
  };
  intercept("pointerdown pointermove", onPointer, signal);
}

/** Browsers have a caret in plain text only with caret browsing on, so the mode brings its own. @param {AbortSignal} signal */
function moveCaretByKeys(signal) {
  const caret = draw("caret", signal);
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const owner = documentOf(/** @type {Node} */ (event.target));
    const selection = owner.getSelection();
    if (!MOVES[event.key] || !selection || focused()?.matches(":read-write")) return;
    swallow(event);
    if (!selection.rangeCount) selection.collapse(focused() ?? firstVisibleText(owner));
    const [direction, step, longStep] = MOVES[event.key];
    selection.modify(
      event.shiftKey ? "extend" : "move",
      direction,
      event.ctrlKey || event.altKey ? longStep : step,
    );
    selection.focusNode?.parentElement?.scrollIntoView({ block: "nearest", behavior: "instant" });
    const box = selection.isCollapsed && selection.rangeCount && selection.getRangeAt(0).getClientRects()[0];
    place(caret, box ? outOfFrames(box, owner) : null);
  };
  intercept("keydown", onKey, signal);
  intercept("pointerdown wheel", () => place(caret, null), signal);
}

/** @param {Document} owner */
function firstVisibleText(owner) {
  const walker = owner.createTreeWalker(owner.body, NodeFilter.SHOW_TEXT);
  const range = owner.createRange();
  while (walker.nextNode()) {
    range.selectNode(walker.currentNode);
    const { top, width } = range.getBoundingClientRect();
    if (width && top >= 0 && top < viewport().height) return walker.currentNode;
  }
  return owner.body;
}
