"""Stores a transcript as a task with one read-only session, or brings its earlier import up to date."""

import io
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec
import sqlalchemy as sa

from kandev.attachments import claims, staging
from kandev.attachments.models import Attachment, Owner
from kandev.conversations.models import Message, Session, State
from kandev.conversations.shapes import Origin
from kandev.core.changes import Topic, bump
from kandev.core.database import db, new_id, transaction
from kandev.core.errors import Conflict
from kandev.core.locks import exclusively
from kandev.shares.inputs import Conversation, Line
from kandev.tasks import Step, Task, changing, folder_of_imports, get_task
from kandev.transcripts.transcript import Transcript


class Imported(msgspec.Struct):
    task_id: str
    session_id: str
    messages: int
    skipped: int


def store(transcript: Transcript, *, local: bool) -> Imported:
    """`local` says that the user chose the file on this machine, and did not upload it."""
    conversation = transcript.conversation()
    lines = list(conversation.lines)
    with exclusively("import"):
        with transaction():
            session = _earlier(transcript) or _new_session(conversation, transcript.key())
            get_task(session.task_id, lock=True)
            _describe(session, conversation, transcript.origin(local=local))
            _mirror(session, lines)
        _attach_pictures(session, lines)
    return Imported(session.task_id, session.id, len(lines), transcript.skipped)


def as_if_stored(transcript: Transcript) -> Conversation:
    """The user may have renamed an earlier import because its title said too much."""
    conversation, session = transcript.conversation(), _earlier(transcript)
    task = session and get_task(session.task_id)
    conversation.title, conversation.step = (
        (task.title, task.step) if task else (conversation.title, Step.DONE)
    )
    return conversation


def _earlier(transcript: Transcript) -> Session | None:
    return db.session.scalar(sa.select(Session).where(Session.import_key == transcript.key()))


def _new_session(conversation: Conversation, key: str) -> Session:
    empty = folder_of_imports()
    empty.mkdir(exist_ok=True)
    task = Task(id=new_id(), title=conversation.title, workspace_path=str(empty), step=Step.DONE)
    session = Session(
        task_id=task.id, agent=conversation.session.agent_type, state=State.COMPLETED, import_key=key
    )
    for row in (task, session):
        db.session.add(row)
        db.session.flush()
    bump(task.id, Topic.TASK)
    return session


def _describe(session: Session, conversation: Conversation, origin: Origin) -> None:
    earlier, facts = Origin.of(session.origin), conversation.session
    origin.local |= earlier.local and earlier.folder == origin.folder
    session.origin, session.model = origin.stored(), facts.model
    session.created_at, session.completed_at = facts.started_at, facts.completed_at
    bump(session.task_id, Topic.SESSIONS)


def _mirror(session: Session, lines: Sequence[Line]) -> None:
    """Rewrites from the first difference on, so that an open page gets only what is new."""
    same = _common_start(session, lines)
    if same == len(lines) == session.last_position:
        return
    outdated = Message.session_id == session.id, Message.position > same
    claims.discard(Attachment.message_id.in_(sa.select(Message.id).where(*outdated)))
    db.session.execute(sa.delete(Message).where(*outdated))
    revision, session.last_position = bump(session.task_id, Topic.MESSAGES), len(lines)
    if rows := [_row(session, line, revision) for line in lines[same:]]:
        db.session.execute(sa.insert(Message).execution_options(render_nulls=True), rows)


def _common_start(session: Session, lines: Sequence[Line]) -> int:
    query = sa.select(Message.role, Message.content, Message.data).where(Message.session_id == session.id)
    stored = db.session.execute(query.order_by(Message.position)).all()
    pairs = enumerate(zip(stored, lines, strict=False))
    differences = (index for index, (row, line) in pairs if row != (line.role, line.content, line.data))
    return next(differences, min(len(stored), len(lines)))


def _row(session: Session, line: Line, revision: int) -> dict[str, object]:
    own = {name: getattr(line, name) for name in ("role", "type", "content", "data", "created_at")}
    place = {"id": _message_id(session, line), "session_id": session.id, "position": line.number}
    return own | place | {"revision": revision}


def _message_id(session: Session, line: Line) -> str:
    """An open page finds a rewritten message by its id."""
    return str(uuid.uuid5(uuid.UUID(session.id), str(line.number)))


def _attach_pictures(session: Session, lines: Sequence[Line]) -> None:
    """After the messages, so that no lock is held meanwhile. Importing again adds what a crash left out."""
    done = set(
        db.session.scalars(sa.select(Attachment.message_id).where(Attachment.task_id == session.task_id))
    )
    for line in lines:
        if line.pictures and (message_id := _message_id(session, line)) not in done:
            # An archived task takes no files.
            with suppress(Conflict):
                _attach(session.task_id, message_id, list(_staged(session.task_id, line)))


def _staged(task_id: str, line: Line) -> Iterator[str]:
    for picture in line.pictures:
        with suppress(ValueError):
            name = picture.media_type.replace("/", ".")
            staged = staging.stage(task_id, name, io.BytesIO(picture.read()))
            if staged.is_image:
                yield staged.id


def _attach(task_id: str, message_id: str, staged: list[str]) -> None:
    with changing(task_id):
        for attachment in claims.owned_by(Owner.STAGED, task_id, staged):
            attachment.owner, attachment.message_id = Owner.MESSAGE, message_id
        db.session.get_one(Message, message_id).revision = bump(task_id, Topic.MESSAGES)
