// Runs in a page that spells out its app's origin, as Laravel's do, and keeps its links and forms in the preview.
(() => {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  script.remove();

  /** As late as possible, so that the page's markup stays as its scripts expect it. @param {Event} event */
  function retarget(event) {
    for (const element of event.composedPath()) {
      if (!(element instanceof HTMLAnchorElement || element instanceof HTMLFormElement)) continue;
      const name = element instanceof HTMLFormElement ? "action" : "href";
      const url = URL.parse(element.getAttribute(name) ?? "");
      if (!url || url.origin !== script.dataset.kandevApp) continue;
      element.setAttribute(name, location.origin + url.pathname + url.search + url.hash);
    }
  }

  // `form.submit()` fires no submit event, but this one comes before every submission.
  for (const type of ["click", "formdata"]) addEventListener(type, retarget, true);
})();
