// The names and shapes that both ends of the bridge share.
export const VERSION = 1;
export const COMMAND = "kandev-preview-capture";
export const RESULT = "kandev-preview-capture-result";
export const EVENT = "kandev-preview-capture-event";
/** The letters that, with Alt and Shift, reach the workbench from the page. None of them changes anything. */
export const SHORTCUTS = "ETSARMLPCO";

/** On a Mac the same keys type letters into a field, such as the Polish Ś. @param {KeyboardEvent} event */
export function typesLetter(event) {
  const field = /** @type {Element} */ (event.composedPath()[0]).matches?.(":read-write");
  return field && navigator.platform.startsWith("Mac") && /^\p{Lu}$/u.test(event.key);
}

/**
 * @typedef {"text" | "element" | "screenshot"} Mode
 * @typedef {{text_bytes: number, screenshot_bytes: number, screenshot_pixels: number,
 *   label_chars: number, route_chars: number, rects: number}} Limits
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{scroll_x: number, scroll_y: number, viewport_width: number, viewport_height: number,
 *   device_pixel_ratio: number}} View
 * @typedef {Box & View & {document_x: number, document_y: number}} CaptureRect
 * @typedef {{file: string, line?: number, component?: string}} Source
 * @typedef {{tag: string, outer_html: string, id?: string, classes?: string[], role?: string,
 *   accessible_label?: string, visible_text?: string, selector?: string, styles?: Record<string, string>,
 *   source?: Source}} ElementSnapshot
 * @typedef {{selector?: string, node_path: number[], offset: number}} RangePoint
 * @typedef {View & {start: RangePoint, end: RangePoint, rects: Box[], union_rect: Box,
 *   containing_element: ElementSnapshot, prefix: string, suffix: string}} TextAnchor
 * @typedef {{kind: "console" | "request", text: string}} Diagnostic
 * @typedef {{id: string, number: number, kind: Mode, selected_text?: string | null,
 *   text_anchor?: TextAnchor | null, element_snapshot?: ElementSnapshot | null,
 *   capture_rect?: CaptureRect | null}} Anchor
 * @typedef {Anchor & {round: number}} Sought An item under review.
 */
