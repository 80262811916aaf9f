// What the preview pane is showing, for the modules that capture from it and mark it.

/** @typedef {import("./capture/frame.js").CaptureFrame} CaptureFrame */

/**
 * Fires "frame" when `frame` is replaced, and "page" when the frame has loaded a document or changed its route.
 */
class Preview extends EventTarget {
  /** Null while nothing is shown, or what is shown cannot be captured. @type {CaptureFrame | null} */
  frame = null;
  /** @type {HTMLIFrameElement | null} */
  iframe = null;
  /** @type {{route: string, hash_route: string | null, title: string} | null} */
  page = null;
  /** The provenance of a capture made now. @type {{source_kind: string, source_label: string, source_path?: string} | null} */
  source = null;

  /**
   * Shows this route of the task's preview that has this label.
   * @param {string} _sourceLabel
   * @param {string} _route
   */
  show(_sourceLabel, _route) {}
}

export const preview = new Preview();
