import { on } from "./dom.js";
import { toast } from "./errors.js";

// Pages served over plain HTTP have no clipboard API; the copy event works everywhere.
on("click", "[data-copy]", (button) => {
  /** @param {ClipboardEvent} event */
  const write = (event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", button.dataset.copy ?? "");
    toast(button.dataset.copied ?? "");
  };
  // Safari fires the event only while something is selected.
  getSelection()?.selectAllChildren(button);
  document.addEventListener("copy", write);
  document.execCommand("copy");
  document.removeEventListener("copy", write);
  getSelection()?.removeAllRanges();
});
