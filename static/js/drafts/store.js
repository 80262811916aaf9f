// Unsaved comments, in IndexedDB because a screenshot does not fit in localStorage.

/**
 * @typedef {object} Draft
 * @property {string} id the item's id, which makes a repeated save harmless
 * @property {string} task
 * @property {"preview_feedback" | "plan_comments"} topic
 * @property {Record<string, any>} fields what was captured, under the server's names
 * @property {string} comment
 * @property {{png: Blob, width: number, height: number}} [image]
 * @property {boolean} [withoutDiagnostics]
 */

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function drafts() {
  if (!database) {
    const opening = indexedDB.open("kandev");
    opening.onupgradeneeded = () => opening.result.createObjectStore("drafts", { keyPath: "id" });
    database = outcome(opening);
  }
  return (await database).transaction("drafts", "readwrite").objectStore("drafts");
}

/** @param {string} task @returns {Promise<Draft[]>} */
export const storedDrafts = async (task) =>
  (await outcome((await drafts()).getAll())).filter((draft) => draft.task === task);

/** @param {Draft} draft */
export const storeDraft = async (draft) => outcome((await drafts()).put(draft));

/** @param {string} id */
export const removeDraft = async (id) => outcome((await drafts()).delete(id));
