// Reading the page's own files again, without that counting as one of its requests.
import { boot } from "../workbench.js";

const PATIENCE_MS = 5000;

/** @param {string} url @param {RequestCache} cache */
export async function download(url, cache = "force-cache") {
  const response = await boot.fetch(url, { cache, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response.blob();
}
