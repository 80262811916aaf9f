"""A session is one conversation with one agent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import sqlalchemy as sa

from kandev.conversations.models import BUSY, HANDOFF, Session, State
from kandev.core.changes import Topic, bump
from kandev.core.database import db, now
from kandev.core.errors import Conflict, NotFound
from kandev.core.languages import gettext as _
from kandev.tasks import changing


def create_session(task_id: str, agent: str) -> Session:
    session = Session(task_id=task_id, agent=agent)
    with changing(task_id):
        for other in sessions_of(task_id):
            require_writable(other)
        set_state(session, State.IDLE if agent == HANDOFF else State.CREATED)
        db.session.add(session)
    return session


def sessions_of(task_id: str) -> Sequence[Session]:
    query = sa.select(Session).where(Session.task_id == task_id).order_by(Session.created_at)
    return db.session.scalars(query).all()


def get_session(task_id: str, session_id: str) -> Session:
    session = db.session.get(Session, session_id)
    if session is None or session.task_id != task_id:
        raise NotFound(_("This task has no such session. It may have been deleted."))
    return session


@contextmanager
def changing_session(task_id: str, session_id: str) -> Iterator[Session]:
    with changing(task_id):
        yield get_session(task_id, session_id)


def require_writable(session: Session) -> None:
    if session.import_key:
        raise Conflict(_("This conversation is imported, so it is read-only. Start a new task to go on."))


def set_state(session: Session, state: State) -> None:
    if session.import_key and state == State.COMPLETED:
        return
    require_writable(session)
    session.state, session.activity = state, None
    session.completed_at = now() if state == State.COMPLETED else None
    bump(session.task_id, Topic.SESSIONS)


def require_no_agent_at_work(task_id: str) -> None:
    if any(session.state in BUSY for session in sessions_of(task_id)):
        raise Conflict(_("An agent is still working on this task. Stop it first."))
