import { ApiError, newId, request, upload } from "../api.js";
import { taskApi } from "../task.js";
import { removeDraft, storeDraft } from "./store.js";

/**
 * Uploads the draft's image, once, and creates its item. A failed draft is ready for another try.
 * @param {import("./store.js").Draft} draft
 * @param {(fraction: number) => void} onProgress
 * @returns {Promise<void>}
 */
export async function saveDraft(draft, onProgress) {
  const uploadedEarlier = draft.fields.screenshot_attachment_id;
  const { fields } = draft;
  try {
    if (draft.image && !fields.screenshot_attachment_id) {
      const file = new File([draft.image.png], `screenshot-${draft.id.slice(0, 8)}.png`, {
        type: "image/png",
      });
      fields.screenshot_attachment_id = await upload(draft.task, file, { onProgress });
      storeDraft(draft).catch(() => {});
    }
    const diagnostics =
      draft.withoutDiagnostics || !fields.diagnostics?.length ? undefined : fields.diagnostics;
    await request("POST", `${taskApi}/${draft.topic}`, {
      ...fields,
      diagnostics,
      id: draft.id,
      comment: draft.comment,
    });
  } catch (error) {
    const code = error instanceof ApiError && error.code;
    // The upload has expired, or an earlier try was saved after all and this one differs from it.
    if (code === "attachment_conflict" || code === "conflict") delete fields.screenshot_attachment_id;
    if (code === "attachment_conflict" && uploadedEarlier) return saveDraft(draft, onProgress);
    if (code === "conflict") {
      removeDraft(draft.id).catch(() => {});
      draft.id = newId();
    }
    throw error;
  }
}
