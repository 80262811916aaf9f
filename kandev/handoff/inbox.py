"""Messages sent to hand-off sessions wait here for an agent that runs elsewhere."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from kandev.conversations import messages, queue, signals
from kandev.conversations.models import HANDOFF, Delivery, Message, Role, Session
from kandev.conversations.sessions import changing_session
from kandev.core.database import db
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _
from kandev.core.locks import exclusively
from kandev.core.schemas import require_text, storable
from kandev.delivery.prompt import with_paths
from kandev.delivery.send import MAX_PROMPT_BYTES
from kandev.tasks import all_tasks, get_task, require_active


@dataclass(frozen=True)
class Waiting:
    id: str
    task_id: str
    session_id: str
    content: str
    paths: list[Path]
    # The media type of each of those paths that is an image.
    images: dict[Path, str]
    # The content, followed by the paths.
    text: str

    def public(self) -> dict[str, object]:
        attachments = [{"path": str(path)} for path in self.paths]
        return {"id": self.id, "task_id": self.task_id, "content": self.content, "attachments": attachments}


def tasks_to_serve(task_id: str | None, folder: Path) -> list[str]:
    if task_id:
        require_active(get_task(task_id))
        return [task_id]
    ids = [
        task.id
        for task in all_tasks()
        if not task.archived_at and folder.resolve().is_relative_to(task.workspace_path)
    ]
    if not ids:
        raise NotFound(
            _("No task works in %(folder)s. Run this in a task's folder, or name a task.", folder=folder)
        )
    return ids


@contextmanager
def taking(task_ids: Sequence[str]) -> Iterator[list[Waiting]]:
    """The messages count as taken only if the block ends well, and no other reader gets them meanwhile."""
    with exclusively("inbox"):
        db.session.close()
        waiting = _waiting(task_ids)
        for task_id in {message.task_id for message in waiting}:
            ids = [message.id for message in waiting if message.task_id == task_id]
            signals.turn_starting.send(task_id, message_ids=ids)
        yield waiting
        for message in waiting:
            with changing_session(message.task_id, message.session_id) as session:
                queue.mark(session, db.session.get_one(Message, message.id), Delivery.DELIVERED)


def _waiting(task_ids: Sequence[str]) -> list[Waiting]:
    query = (
        sa.select(Message, Session.task_id)
        .join(Session)
        .where(Session.task_id.in_(task_ids), Session.agent == HANDOFF, Message.delivery == Delivery.WAITING)
        .order_by(Message.created_at)
        .options(selectinload(Message.attachments))
    )
    return [
        Waiting(
            id=message.id,
            task_id=task_id,
            session_id=message.session_id,
            content=message.content,
            paths=[attachment.path for attachment in message.attachments],
            images={file.path: file.media_type for file in message.attachments if file.is_image},
            text=with_paths(message.content, message.attachments),
        )
        for message, task_id in db.session.execute(query).all()
    ]


def reply(message_id: str, text: str) -> None:
    """Puts the agent's answer to a taken message in the transcript, which ends that turn."""
    require_text(storable(text), MAX_PROMPT_BYTES, _("The reply"))
    taken = (
        sa.select(Session).join(Message).where(Session.agent == HANDOFF, Message.id == storable(message_id))
    )
    found = db.session.scalar(taken.where(Message.delivery.in_([Delivery.DELIVERED, Delivery.RESENT])))
    if found is None:
        raise NotFound(_("No message with this id has been taken from the inbox."))
    with changing_session(found.task_id, found.id) as session:
        messages.append(session, Message(role=Role.ASSISTANT, content=storable(text)))
    signals.turn_ended.send(session.task_id, message_ids=[message_id])
