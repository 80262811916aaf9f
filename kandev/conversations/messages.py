"""The transcript: a session's messages in order."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from kandev.attachments.models import Attachment
from kandev.conversations.models import PUBLIC_COLUMNS, Kind, Message, Role, Session
from kandev.conversations.sessions import require_writable
from kandev.core.changes import Topic, bump
from kandev.core.database import db, now
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _


def append(session: Session, *messages: Message) -> None:
    require_writable(session)
    for message in messages:
        session.last_position += 1
        message.session_id, message.position, message.created_at = session.id, session.last_position, now()
    touch(session, *messages)
    db.session.add_all(messages)


def append_notice(session: Session, kind: Kind, text: str) -> None:
    append(session, Message(role=Role.SYSTEM, type=kind, content=text))


def touch(session: Session, *messages: Message) -> None:
    """Call it for each message that changed, or open pages will not hear of it."""
    revision = bump(session.task_id, Topic.MESSAGES)
    for message in messages:
        message.revision = revision


def get_message(session: Session, message_id: str) -> Message:
    message = db.session.get(Message, message_id)
    if message is None or message.session_id != session.id:
        raise NotFound(_("This session has no such message."))
    return message


def by_id(session: Session, ids: Collection[str]) -> dict[str, Message]:
    found = db.session.scalars(sa.select(Message).where(Message.id.in_(ids)))
    return {message.id: message for message in found if message.session_id == session.id}


def public(session: Session, *, after: int = 0, limit: int | None = None) -> list[dict[str, object]]:
    """The transcript as the API shows it. Plain rows, because objects would take most of the time."""
    wanted = (Message.session_id == session.id, Message.position > after)
    attachments = defaultdict(list)
    for attachment in db.session.scalars(
        sa.select(Attachment).join(Message).where(*wanted).order_by(Attachment.created_at)
    ):
        attachments[attachment.message_id].append(attachment.public())
    query = sa.select(*(getattr(Message, column) for column in PUBLIC_COLUMNS.values()))
    rows = db.session.execute(query.where(*wanted).order_by(Message.position).limit(limit))
    return [
        dict(zip(PUBLIC_COLUMNS, row, strict=True), attachments=attachments.get(row.id, [])) for row in rows
    ]


def latest(session: Session, *, before: int, limit: int) -> Sequence[Message]:
    query = of_session(session).where(Message.position < before).order_by(Message.position.desc())
    return db.session.scalars(query.limit(limit)).all()[::-1]


def changed_since(session: Session, revision: int, *, without: str = "") -> list[Message]:
    # Sorted here, so that the database uses its index of revisions and not that of positions.
    changed = db.session.scalars(
        of_session(session).where(Message.revision > revision, Message.id != without)
    )
    return sorted((message for message in changed if message.position), key=attrgetter("position"))


def of_session(session: Session) -> sa.Select[Message]:
    return (
        sa.select(Message).where(Message.session_id == session.id).options(selectinload(Message.attachments))
    )
