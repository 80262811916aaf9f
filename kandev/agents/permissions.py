"""The user's answers to an agent's requests for permission."""

import sqlalchemy as sa

from kandev.conversations import messages
from kandev.conversations.models import Kind, Message, Role, Session, State
from kandev.conversations.sessions import changing_session, set_state
from kandev.conversations.shapes import Permission
from kandev.core.database import db
from kandev.core.errors import Conflict, Invalid
from kandev.core.languages import gettext as _


def answer(task_id: str, session_id: str, message_id: str, option_id: str) -> None:
    with changing_session(task_id, session_id) as session:
        message = messages.get_message(session, message_id)
        still_open = _open_requests(session)
        if message not in still_open:
            raise Conflict(_("The agent is no longer waiting for this answer."))
        request = still_open.pop(message)
        if option_id not in [option.id for option in request.options]:
            raise Invalid(_("The agent did not offer that answer."))
        request.answer = option_id
        _store(session, message, request)
        set_state(session, State.WAITING_FOR_INPUT if still_open else State.RUNNING)


def answers(session: Session) -> dict[str, str]:
    """The chosen option of each request of the current turn, by its message's id."""
    return {message.id: request.answer for message, request in _requests(session).items() if request.answer}


def withdraw(session: Session) -> None:
    for message, request in _open_requests(session).items():
        request.withdrawn = True
        _store(session, message, request)


def _open_requests(session: Session) -> dict[Message, Permission]:
    return {message: request for message, request in _requests(session).items() if request.is_open}


def _requests(session: Session) -> dict[Message, Permission]:
    mine = Message.session_id == session.id
    prompts = sa.select(Message.position).where(mine, Message.role == Role.USER, Message.position > 0)
    turn_start = db.session.scalar(prompts.order_by(Message.position.desc()).limit(1)) or 0
    query = sa.select(Message).where(
        mine, Message.position > turn_start, Message.type == Kind.PERMISSION_REQUEST
    )
    return {message: Permission.of(message.data) for message in db.session.scalars(query)}


def _store(session: Session, message: Message, request: Permission) -> None:
    message.data = request.stored()
    messages.touch(session, message)
