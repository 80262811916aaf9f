// Runs once on a port that another app had, and drops what that app stored. Plain HTTP allows only these stores.
(async () => {
  const { kandevMark } = /** @type {HTMLScriptElement} */ (document.currentScript).dataset;
  try {
    localStorage.clear();
    sessionStorage.clear();
    // A later opening waits for these deletions.
    for (const { name } of await indexedDB.databases()) indexedDB.deleteDatabase(name ?? "");
  } finally {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs a secure context
    document.cookie = `${kandevMark}; Path=/; Max-Age=34560000; SameSite=Lax`;
    location.reload();
  }
})();
