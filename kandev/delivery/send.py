"""Send: one transaction writes the prompt, takes the attachments and consumes the referenced comments."""

from typing import Annotated, Any

from msgspec import Meta

from kandev import pending, receipts
from kandev.attachments import claims
from kandev.attachments.models import Attachment, Owner
from kandev.conversations import queue
from kandev.conversations.models import Delivery, Message, Role, Session
from kandev.conversations.sessions import changing_session
from kandev.conversations.shapes import Sent
from kandev.core.database import new_id
from kandev.core.errors import Conflict, Invalid, LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.logs import logged
from kandev.core.schemas import MIB, Id, Schema, require_size, require_text
from kandev.delivery import prompt
from kandev.feedback.collection import preview_feedback
from kandev.plans import plan_comments
from kandev.tasks import Step, get_task, move

MAX_PROMPT_BYTES = 1 * MIB
MAX_ATTACHMENTS = 10
MAX_ATTACHED_BYTES = 100 * MIB

COLLECTIONS: dict[str, pending.Collection[Any, Any]] = {
    collection.topic: collection for collection in (preview_feedback, plan_comments)
}

Refs = Annotated[list[pending.Ref], Meta(max_length=pending.MAX_ITEMS)]


class Submission(Schema):
    client_message_id: Id
    content: str = ""
    preview_feedback_refs: Refs = []
    plan_comment_refs: Refs = []
    attachment_ids: list[Id] = []


def send(task_id: str, session_id: str, submission: Submission) -> tuple[dict[str, Any], bool]:
    """Returns the answer, and whether this was a replay."""
    receipt = (task_id, "send", submission.client_message_id, (session_id, submission))
    feedback_ids = ",".join(ref.id for ref in submission.preview_feedback_refs)
    with (
        logged("message.send", task_id=task_id, session_id=session_id, feedback_ids=feedback_ids) as fields,
        changing_session(task_id, session_id) as session,
    ):
        earlier = receipts.earlier_answer(*receipt)
        answer = earlier or admitted(_admit(session, submission))
        if not earlier:
            receipts.record(*receipt, answer)
        fields |= {"delivery": answer["delivery"], "outcome": "replayed" if earlier else "ok"}
    return answer, bool(earlier)


def admitted(message: Message) -> dict[str, Any]:
    return {"id": message.id, "delivery": "queued" if message.delivery == Delivery.QUEUED else "direct"}


def _admit(session: Session, submission: Submission) -> Message:
    feedback = preview_feedback.consume(session.task_id, submission.preview_feedback_refs)
    comments = plan_comments.consume(session.task_id, submission.plan_comment_refs)
    screenshots = [item.screenshot_attachment_id for item in feedback if item.screenshot_attachment_id]
    attachments = _attachments(session.task_id, screenshots, submission.attachment_ids)
    content, parts = prompt.compose(submission.content, comments, feedback, attachments)
    if not content and not attachments:
        raise Invalid(_("There is nothing to send. Write a message or mark something in the preview."))
    require_size(len(content.encode()), MAX_PROMPT_BYTES, _("The message, with its comments,"))
    parts.client_message_id = submission.client_message_id
    message = Message(id=new_id(), role=Role.USER, content=content, data=parts.stored())
    task = get_task(session.task_id)
    if task.step != Step.IN_PROGRESS:
        move(task, Step.IN_PROGRESS)
    queue.route(session, message)
    message.attachments = attachments
    for attachment in attachments:
        attachment.owner = Owner.MESSAGE
    return message


def _attachments(task_id: str, screenshots: list[str], staged: list[str]) -> list[Attachment]:
    if len(screenshots) + len(staged) > MAX_ATTACHMENTS:
        raise LimitExceeded(
            _(
                "A message carries at most %(count)d files and screenshots. Remove some.",
                count=MAX_ATTACHMENTS,
            )
        )
    attachments = claims.owned_by(Owner.FEEDBACK, task_id, screenshots)
    attachments += claims.owned_by(Owner.STAGED, task_id, staged)
    require_size(sum(file.size for file in attachments), MAX_ATTACHED_BYTES, _("The set of attachments"))
    return sorted(attachments, key=lambda attachment: attachment.created_at)


def edit_entry(task_id: str, session_id: str, message_id: str, content: str, version: int | None) -> Message:
    """Rewrites a queued prompt; its `revision` serves as its version."""
    require_text(content, MAX_PROMPT_BYTES, _("The message"))
    with changing_session(task_id, session_id) as session:
        entry = queue.get_entry(session, message_id)
        if version not in (None, entry.revision):
            raise Conflict(
                _("This message changed while you were editing. Save again to replace it with your text."),
                details={"version": entry.revision},
            )
        entry.data = prompt.parts_after_edit(entry.content, Sent.of(entry.data), content).stored()
        entry.content = content
        queue.mark(session, entry, Delivery.QUEUED)
    return entry
