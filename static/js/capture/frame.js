// The workbench's end of the capture bridge. docs/bridge.md lists the events.
import { COMMAND, VERSION } from "../../bridge/envelopes.js";
import { focusFrame } from "../dom.js";
import { frameOrigin, readMessage } from "./protocol.js";

/** @import { Anchor, Limits, Mode, Sought } from "../../bridge/envelopes.js" */

export class CaptureFrame extends EventTarget {
  #iframe;
  #limits;
  #listening = new AbortController();
  /** @type {Mode | null} */
  #mode = null;
  /** Whether a bridge has ever answered, and whether one has since the last document loaded. */
  #met = false;
  #answering = false;
  /** Where Back stops in the frame's history. */
  #firstEntry = "";

  /** @param {HTMLIFrameElement} iframe @param {Limits} limits */
  constructor(iframe, limits) {
    super();
    this.#iframe = iframe;
    this.#limits = limits;
    const { signal } = this.#listening;
    addEventListener("message", (message) => this.#receive(message), { signal });
    iframe.addEventListener("load", () => this.#greet(), { signal });
    this.#greet();
  }

  /** @param {Mode} mode */
  start(mode) {
    // Repeating the mode after a reload must not take the focus from where the user is typing.
    if (mode !== this.#mode) focusFrame(this.#iframe);
    this.#mode = mode;
    this.#send("start", { mode });
  }

  cancel() {
    this.#mode = null;
    this.#send("cancel");
  }

  /** Takes the current selection, candidate or region. */
  confirm() {
    this.#send("confirm");
  }

  /** @param {Anchor[]} anchors */
  project(anchors) {
    this.#send("project", { anchors });
  }

  /** @param {string} id */
  reveal(id) {
    this.#send("reveal", { id });
  }

  /** Asks how these look now. @param {Sought[]} anchors @param {Anchor} [shown] is scrolled to */
  inspect(anchors, shown) {
    this.#send("inspect", { anchors, shown });
  }

  /** @param {string} to "back", "forward", "reload" or a path */
  navigate(to) {
    if (this.#answering) this.#send("navigate", { to, firstEntry: this.#firstEntry });
    // A sign-in on another site or an image has no bridge, and the user needs a way out of it.
    else if (to === "reload") this.#iframe.setAttribute("src", this.#iframe.src);
    else if (to.startsWith("/")) this.#iframe.src = frameOrigin(this.#iframe) + to;
  }

  close() {
    this.#listening.abort();
  }

  /** The frame may still be blank, so this goes to any origin; it holds nothing private. */
  #greet() {
    this.#answering = false;
    this.#post({ command: "hello", limits: this.#limits }, "*");
  }

  /** @param {MessageEvent} message */
  #receive(message) {
    const report = readMessage(message, this.#iframe, this.#limits);
    if (!report) return;
    const { name, detail } = report;
    if (name === "ready") return this.#greet();
    if (name === "entry") {
      this.#firstEntry ||= detail.key;
      return;
    }
    // A page cannot open a draft that the user did not ask for.
    if (name === "capture" && detail.kind !== this.#mode) return;
    if (name === "capture" || name === "cancelled") this.#mode = null;
    this.#met = this.#answering = true;
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  /** @param {string} command @param {object} fields */
  #send(command, fields = {}) {
    if (this.#met) this.#post({ command, ...fields }, frameOrigin(this.#iframe));
  }

  /** @param {object} fields @param {string} origin */
  #post(fields, origin) {
    this.#iframe.contentWindow?.postMessage({ type: COMMAND, version: VERSION, ...fields }, origin);
  }
}
