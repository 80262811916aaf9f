"""Messages wait here, durably, while their session is busy."""

from collections.abc import Sequence

from kandev.conversations import messages
from kandev.conversations.models import HANDOFF, IN_TURN, WARMING_UP, Delivery, Message, Session, State
from kandev.conversations.sessions import changing_session, require_writable, set_state
from kandev.core.changes import Topic, bump
from kandev.core.database import db, now
from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _

CAPACITY = 10


def with_delivery(session: Session, *deliveries: Delivery) -> Sequence[Message]:
    query = messages.of_session(session).where(Message.delivery.in_(deliveries))
    return db.session.scalars(query.order_by(Message.created_at)).all()


def entries(session: Session) -> Sequence[Message]:
    return with_delivery(session, Delivery.QUEUED)


def cancelled_entries(session: Session) -> list[Message]:
    return [message for message in with_delivery(session, Delivery.CANCELLED) if not message.position]


def public(session: Session) -> dict[str, object]:
    return {
        "entries": [entry.public() for entry in entries(session)],
        "cancelled": [entry.public() for entry in cancelled_entries(session)],
        "paused": session.queue_paused,
    }


def route(session: Session, message: Message) -> None:
    """Puts a message next in line for the agent, or in the queue when the session is busy."""
    require_writable(session)
    if not _is_busy(session):
        _hand_over(session, message)
        return
    ahead = entries(session)
    if len(ahead) >= CAPACITY:
        raise Conflict(
            _("The queue holds %(count)d messages already. Cancel one, or wait.", count=CAPACITY),
            code="queue_full",
        )
    # A pause holds back what was queued before it, not what the user sends afterwards.
    session.queue_paused = session.queue_paused and bool(ahead)
    message.session_id, message.created_at = session.id, now()
    mark(session, message, Delivery.QUEUED)
    db.session.add(message)


def _is_busy(session: Session) -> bool:
    if session.agent == HANDOFF:
        return False
    return session.state in IN_TURN or bool(with_delivery(session, Delivery.WAITING))


def _hand_over(session: Session, message: Message) -> None:
    message.delivery = Delivery.WAITING
    messages.append(session, message)
    if session.agent == HANDOFF:
        set_state(session, State.IDLE)
    else:
        set_state(session, State(session.state) if session.state in WARMING_UP else State.RUNNING)


def mark(session: Session, message: Message, delivery: Delivery) -> None:
    message.delivery = delivery
    messages.touch(session, message)
    if message.position is None:
        bump(session.task_id, Topic.QUEUE)


def advance(session: Session) -> None:
    if session.queue_paused or _is_busy(session):
        return
    if queued := entries(session):
        _hand_over(session, queued[0])
        bump(session.task_id, Topic.QUEUE)


def pause(session: Session) -> None:
    session.queue_paused = True
    bump(session.task_id, Topic.QUEUE)


def resume(task_id: str, session_id: str) -> None:
    with changing_session(task_id, session_id) as session:
        session.queue_paused = False
        bump(task_id, Topic.QUEUE)
        advance(session)


def cancel(task_id: str, session_id: str, message_id: str) -> None:
    with changing_session(task_id, session_id) as session:
        mark(session, get_entry(session, message_id), Delivery.CANCELLED)


def resend(task_id: str, session_id: str, message_id: str) -> Message:
    with changing_session(task_id, session_id) as session:
        message = messages.get_message(session, message_id)
        if not can_resend(session, message):
            raise Conflict(_("This message was delivered or is on its way, so it cannot be sent again."))
        if message.position:
            return _repeat(session, message)
        route(session, message)
        bump(task_id, Topic.QUEUE)
        return message


def can_resend(session: Session, message: Message) -> bool:
    taken = session.agent == HANDOFF and message.delivery == Delivery.DELIVERED
    return taken or message.delivery in (Delivery.CANCELLED, Delivery.FAILED, Delivery.UNKNOWN)


def _repeat(session: Session, message: Message) -> Message:
    """The transcript keeps the first attempt; the attachments move to the new one."""
    mark(session, message, Delivery.RESENT)
    again = Message(role=message.role, content=message.content, data=message.data)
    route(session, again)
    db.session.flush()
    for attachment in message.attachments:
        attachment.message_id = again.id
    return again


def get_entry(session: Session, message_id: str) -> Message:
    message = messages.get_message(session, message_id)
    if message.delivery != Delivery.QUEUED:
        raise Conflict(_("This message has already left the queue."))
    return message
