// The one script that the proxy adds to a page. It holds only what must happen before the page's own scripts.
(() => {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const { kandevParent: parentOrigin, kandevFile: file } = script.dataset;
  // Frameworks that hydrate the whole document complain about a tag that they did not render.
  script.remove();
  if (!parentOrigin || parent === window || parent !== top) return;
  if (location.ancestorOrigins && ![parentOrigin, "null"].includes(location.ancestorOrigins[0])) return;
  // A router that fetches whole pages, such as Astro's or Turbo, runs each new page's scripts in this window.
  const booted = Symbol.for("kandev.booted");
  if (booted in window) return;
  Reflect.set(window, booted, true);

  /** @type {import("./workbench.js").Boot} */
  const boot = {
    parentOrigin,
    file,
    fetch: fetch.bind(window),
    diagnostics: [],
    astroSources: new WeakMap(),
    interceptors: new Map(),
  };
  listenFirst();
  recordErrors();
  recordFetches();
  recordXhrs();
  keepAstroSources();
  const load = () => import(new URL("commands.js", script.src).href).then((commands) => commands.obey(boot));
  // Once any module has begun to load, Firefox ignores the page's import map.
  const waits = CSS.supports("-moz-appearance", "none") && document.readyState === "loading";
  if (waits) document.addEventListener("readystatechange", load, { once: true });
  else load();

  /** Listeners run in the order of their adding, so only these can keep an event from all of the page's. */
  function listenFirst() {
    const pointer = "pointerdown pointerup mousedown mouseup click dblclick auxclick touchstart touchend";
    for (const type of `${pointer} keydown keyup blur focusout`.split(" ")) {
      /** @type {Set<(event: Event) => void>} */
      const handlers = new Set();
      boot.interceptors.set(type, handlers);
      /** @param {Event} event */
      const relay = (event) => {
        for (const handle of [...handlers]) if (handlers.has(handle)) handle(event);
      };
      addEventListener(type, relay, true);
    }
  }

  function recordErrors() {
    const log = console.error;
    console.error = (...values) => {
      log.apply(console, values);
      record("console", format(values));
    };
    addEventListener("unhandledrejection", (event) => record("console", `Uncaught ${show(event.reason)}`));
    /** @param {ErrorEvent} event */
    const onError = ({ target, message }) => {
      const { currentSrc, src, href } = /** @type {any} */ (target);
      const url = currentSrc || src || href;
      if (target === window) record("console", message);
      else if (typeof url === "string") recordRequest("GET", url, statusOf(url));
    };
    addEventListener("error", onError, true);
  }

  /** Fills in `%s` and its kin as the console does. @param {unknown[]} values */
  function format([first, ...rest]) {
    const filled = show(first).replace(/%[sdifoOc]/g, (mark) => {
      const value = rest.length ? show(rest.shift()) : mark;
      return mark === "%c" ? "" : value;
    });
    return [filled, ...rest.map(show)].join(" ");
  }

  /** @param {unknown} value */
  function show(value) {
    try {
      return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
    } catch {
      return "[object]";
    }
  }

  /** @param {string} url */
  function statusOf(url) {
    const timing = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(url)).at(-1);
    return timing?.responseStatus ?? 0;
  }

  function recordFetches() {
    window.fetch = async (input, options) => {
      const request = input instanceof Request ? input : { method: "GET", url: input };
      const method = options?.method ?? request.method;
      try {
        const response = await boot.fetch(input, options);
        if (response.status >= 400) recordRequest(method, request.url, response.status);
        return response;
      } catch (error) {
        if (error instanceof TypeError) recordRequest(method, request.url, 0);
        throw error;
      }
    };
  }

  function recordXhrs() {
    /** @type {WeakMap<XMLHttpRequest, [string, string]>} */
    const opened = new WeakMap();
    /** @param {any} event */
    const onEnd = ({ type, target }) => {
      const request = opened.get(target);
      if (request && (type === "error" || target.status >= 400)) recordRequest(...request, target.status);
    };
    XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
      apply(open, xhr, values) {
        opened.set(xhr, [values[0], values[1]]);
        for (const type of ["load", "error"]) xhr.addEventListener(type, onEnd);
        return Reflect.apply(open, xhr, values);
      },
    });
  }

  /** @param {string} method @param {string | URL} address @param {number} status */
  function recordRequest(method, address, status) {
    const url = URL.parse(address, document.baseURI);
    if (!url?.protocol.startsWith("http") || url.pathname.startsWith("/__kandev/")) return;
    const origin = url.origin === location.origin ? "" : url.origin;
    const query = url.search.replace(/([?&])(?:([^&=]*=)[^&]*|[^&]*)/g, "$1$2");
    record("request", `${method.toUpperCase()} ${origin}${url.pathname}${query} ${status || "failed"}`);
  }

  /** @param {"console" | "request"} kind @param {string} text */
  function record(kind, text = "") {
    // A repeated error moves to the end, so that one noisy loop does not push out the others.
    const others = boot.diagnostics.filter((entry) => entry.text !== text);
    boot.diagnostics = [...others.slice(-9), { kind, text }];
  }

  /** Astro's toolbar removes these attributes once the page has loaded. */
  function keepAstroSources() {
    const attributeFilter = ["data-astro-source-file", "data-astro-source-loc"];
    new MutationObserver((changes) => {
      for (const { target, attributeName, oldValue } of changes) {
        const kept = boot.astroSources.get(target);
        if (oldValue) boot.astroSources.set(target, { ...kept, [String(attributeName)]: oldValue });
      }
    }).observe(document, { subtree: true, attributeFilter, attributeOldValue: true });
  }
})();
