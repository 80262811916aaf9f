"""Deleting, across features. The user's folder is never touched."""

from functools import partial

import sqlalchemy as sa

from kandev.agents.failures import log_path
from kandev.attachments import claims
from kandev.attachments.models import Attachment
from kandev.conversations.models import Message, Session
from kandev.conversations.sessions import changing_session, sessions_of
from kandev.core.changes import Topic, announce_deletion, bump
from kandev.core.database import after_commit, db
from kandev.tasks import changing


def delete_task(task_id: str) -> None:
    with changing(task_id) as task:
        for session in sessions_of(task_id):
            _remove_log(session)
        claims.discard(Attachment.task_id == task_id)
        db.session.delete(task)
        announce_deletion(task_id)


def delete_session(task_id: str, session_id: str) -> None:
    """The task keeps its pending comments, and the session's shares stay revocable."""
    with changing_session(task_id, session_id) as session:
        _remove_log(session)
        claims.discard(
            Attachment.message_id.in_(sa.select(Message.id).where(Message.session_id == session_id))
        )
        db.session.delete(session)
        bump(task_id, Topic.SESSIONS)


def _remove_log(session: Session) -> None:
    after_commit(partial(log_path(session.id).unlink, missing_ok=True))
