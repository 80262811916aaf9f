"""Stores a transcript as a task with one read-only session, or brings its earlier import up to date."""

import uuid
from collections.abc import Sequence

import msgspec
import sqlalchemy as sa

from kandev.conversations.models import Message, Session, State
from kandev.conversations.shapes import Origin
from kandev.core.changes import Topic, bump
from kandev.core.database import db, new_id, transaction
from kandev.core.locks import exclusively
from kandev.shares.inputs import Conversation, Line
from kandev.tasks import Step, Task, folder_of_imports, get_task
from kandev.transcripts.transcript import Transcript


class Imported(msgspec.Struct):
    task_id: str
    session_id: str
    messages: int
    skipped: int


def store(transcript: Transcript, *, local: bool) -> Imported:
    """`local` says that the user chose the file on this machine, and did not upload it."""
    conversation, key = transcript.conversation(), transcript.key()
    with exclusively("import"), transaction():
        session = db.session.scalar(sa.select(Session).where(Session.import_key == key))
        session = session or _new_session(conversation, key)
        get_task(session.task_id, lock=True)
        _describe(session, conversation, transcript.origin(local=local))
        _mirror(session, conversation.lines)
    return Imported(session.task_id, session.id, len(conversation.lines), transcript.skipped)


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
    db.session.execute(sa.delete(Message).where(Message.session_id == session.id, Message.position > same))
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
    # An open page finds a rewritten message by its id.
    message_id = str(uuid.uuid5(uuid.UUID(session.id), str(line.number)))
    own = {name: getattr(line, name) for name in ("role", "type", "content", "data", "created_at")}
    return own | {"id": message_id, "session_id": session.id, "position": line.number, "revision": revision}
