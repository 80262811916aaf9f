// What the preview pane is showing, for the modules that capture from it and mark it.
import { request } from "./api.js";
import { CaptureFrame } from "./capture/frame.js";
import { find } from "./dom.js";
import { clearError, showError } from "./errors.js";
import { connectLauncher } from "./previews/launcher.js";
import { connectNotice } from "./previews/notice.js";
import { firstUrl, rememberPlace } from "./previews/place.js";
import { connectToolbar } from "./previews/toolbar.js";
import "./previews/widths.js";
import { taskApi, workbench } from "./task.js";

/** @typedef {{id: string, kind: string, label: string, address: string, url: string | null}} Opened */

const stage = find("#preview-stage");
const problem = find("#preview-problem");

/**
 * Fires "frame" when `frame` is replaced, and "page" when the frame has loaded a document or changed its route.
 */
export class Preview extends EventTarget {
  /** Null while nothing is shown, or what is shown cannot be captured. @type {CaptureFrame | null} */
  frame = null;
  /** @type {HTMLIFrameElement | null} */
  iframe = null;
  /** @type {{route: string, hash_route: string | null, title: string} | null} */
  page = null;
  /** The provenance of a capture made now. @type {{source_kind: string, source_label: string, source_path?: string} | null} */
  source = null;
  /** The API's account of what is shown. @type {Opened | null} */
  opened = null;

  /**
   * Shows this route of the task's preview that has this label.
   * @param {string} sourceLabel
   * @param {string} route
   */
  async show(sourceLabel, route) {
    if (this.frame && this.opened?.label === sourceLabel) return this.frame.navigate(route);
    /** @type {{previews: Opened[]}} */
    const { previews } = await request("GET", `${taskApi}/previews`).catch(() => ({ previews: [] }));
    const known = previews.find(({ label }) => label === sourceLabel);
    if (known?.url) this.display(known, new URL(known.url).origin + route);
    // It has been closed since. An app's label is its address, and a file's route is its path.
    else await this.open(/:\d+$/.test(sourceLabel) ? sourceLabel + route : `.${route}`);
  }

  /** Opens what a person typed or chose. @param {string} address */
  async open(address) {
    clearError(problem);
    try {
      this.display(await request("POST", `${taskApi}/previews`, { address }));
    } catch (error) {
      showError(problem, /** @type {Error} */ (error).message);
    }
  }

  /** @param {Opened | null} opened */
  display(opened, url = opened?.url) {
    if (opened && !url) showError(problem, problem.dataset.noPort);
    this.frame?.close();
    this.iframe?.remove();
    this.frame = this.iframe = this.page = this.source = null;
    this.opened = url ? opened : null;
    if (opened && url) this.#mount(opened, url);
    this.dispatchEvent(new Event("frame"));
  }

  /** The address of the page on show, as far as it is known. */
  get url() {
    const start = this.iframe?.src;
    return start && this.page
      ? new URL(start).origin + this.page.route + (this.page.hash_route ?? "")
      : start;
  }

  /** The page on show, as the server knows it. */
  get place() {
    const { page, source } = this;
    if (!page || !source) return null;
    return { source_label: source.source_label, route: page.route, hash_route: page.hash_route };
  }

  /** A new iframe, because a new `src` would add to the workbench's own history. @param {Opened} opened @param {string} url */
  #mount({ kind, label }, url) {
    const template = find("#preview-frame", HTMLTemplateElement);
    this.iframe = document.importNode(find("iframe", HTMLIFrameElement, template.content));
    this.iframe.src = url;
    stage.prepend(this.iframe);
    if (kind === "remote") return;
    this.source = { source_kind: kind === "files" ? "html_file" : "browser", source_label: label };
    this.frame = new CaptureFrame(this.iframe, JSON.parse(workbench.dataset.limits ?? ""));
    this.frame.addEventListener("page", (event) => this.#turnTo(/** @type {CustomEvent} */ (event).detail));
  }

  /** @param {NonNullable<Preview["page"]>} page */
  #turnTo(page) {
    this.page = page;
    if (this.source?.source_kind === "html_file") this.source.source_path = fileAt(page.route);
    this.dispatchEvent(new Event("page"));
  }
}

/** @param {string} route */
function fileAt(route) {
  const path = route.split("?")[0].slice(1);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export const preview = new Preview();

for (const connect of [connectToolbar, connectLauncher, connectNotice, rememberPlace]) connect(preview);
const first = JSON.parse(stage.dataset.shown ?? "");
// After the workbench has loaded, which would otherwise last as long as the app takes to compile.
addEventListener("load", () => setTimeout(() => preview.display(first, first && firstUrl(first))));
