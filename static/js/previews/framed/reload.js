// Runs in a previewed HTML file, and reloads it when it or a file that it loaded changes.
(() => {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  script.remove();
  const loaded = new Set([location.pathname]);
  let socket = connect();

  new PerformanceObserver((entries) => {
    for (const { name } of entries.getEntries()) {
      const url = new URL(name);
      if (url.origin === location.origin && !url.pathname.startsWith("/__kandev/")) loaded.add(url.pathname);
    }
    if (socket.readyState === WebSocket.OPEN) report();
  }).observe({ type: "resource", buffered: true });

  function connect() {
    const opened = new WebSocket(`${location.origin.replace("http", "ws")}/__kandev/changes`);
    opened.onopen = report;
    opened.onmessage = () => location.reload();
    opened.onclose = () => setTimeout(() => (socket = connect()), 1000);
    return opened;
  }

  function report() {
    socket.send(JSON.stringify({ read_at: script.dataset.kandevRead, paths: [...loaded] }));
  }
})();
