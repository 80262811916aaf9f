import { secretHeader } from "./login.js";

/** The server's refusal, or, with no code, the lack of an answer. */
export class ApiError extends Error {
  /** @param {{error?: string, code?: string} | null} body */
  constructor(body) {
    super(body?.error ?? document.body.dataset.offline);
    this.code = body?.code;
  }
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [body]
 * @param {{onProgress?: (fraction: number) => void, signal?: AbortSignal}} [options]
 * @returns {Promise<any>}
 */
export function request(method, url, body, { onProgress, signal } = {}) {
  // fetch cannot report an upload's progress.
  const xhr = new XMLHttpRequest();
  xhr.open(method, url);
  xhr.responseType = "json";
  const type = body instanceof FormData ? {} : { "Content-Type": "application/json" };
  for (const [name, value] of Object.entries({ ...secretHeader(), ...type }))
    xhr.setRequestHeader(name, value);
  xhr.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
  signal?.addEventListener("abort", () => xhr.abort());
  return new Promise((resolve, reject) => {
    xhr.onloadend = () =>
      xhr.status >= 200 && xhr.status < 300 ? resolve(xhr.response) : reject(new ApiError(xhr.response));
    xhr.send(body instanceof FormData ? body : JSON.stringify(body, wellFormed));
  });
}

/** @param {string} _key @param {unknown} value */
const wellFormed = (_key, value) =>
  typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;

/**
 * Stages a file and returns its id.
 * @param {string} taskId
 * @param {File} file
 * @param {Parameters<typeof request>[3]} options
 * @returns {Promise<string>}
 */
export async function upload(taskId, file, options) {
  const form = new FormData();
  form.set("task_id", taskId);
  form.set("file", file);
  return (await request("POST", "/api/v1/attachments", form, options)).id;
}

/** Should this fail, the sweep removes the file. @param {string} id */
export const unstage = (id) => request("DELETE", `/api/v1/attachments/${id}`).catch(() => {});

/** Pages served over plain HTTP have no `crypto.randomUUID`. */
export function newId() {
  const digit = () => crypto.getRandomValues(new Uint8Array(1))[0] % 16;
  return "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx".replace(/x/g, () => digit().toString(16));
}
