"""Checkpoints the folder around each turn, and puts the turn's items up for review when it ends."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import wraps

import sqlalchemy as sa

from kandev.conversations import signals
from kandev.conversations.messages import get_message
from kandev.conversations.models import HANDOFF, Delivery, Message, Session
from kandev.conversations.sessions import get_session
from kandev.conversations.shapes import Sent
from kandev.core.changes import Topic, bump
from kandev.core.database import db, now
from kandev.core.errors import Conflict, KandevError, NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import storable
from kandev.review import checkpoints, items, listing
from kandev.review.differences import changes_between
from kandev.review.models import Turn
from kandev.review.store import store_of
from kandev.tasks import Archived, changing, get_task

log = logging.getLogger(__name__)

MAX_TITLE_CHARS = 80


@dataclass(frozen=True)
class _Attempt:
    checkpoint: str | None = None
    # By the checkpoint that it was compared with.
    changed_files: dict[str, int] = field(default_factory=dict)
    problem: str | None = None


def start_by_hand(task_id: str, session_id: str, message_id: str) -> None:
    """For a message that the user carries to an agent, of which no signal tells."""
    session = get_session(task_id, session_id)
    if session.agent != HANDOFF or get_message(session, message_id).delivery != Delivery.WAITING:
        raise Conflict(_("Only a hand-off message that is still waiting can be started by hand."))
    start(task_id, message_id)


def start(task_id: str, *message_ids: str) -> None:
    """Messages that go out together share a checkpoint."""
    # A message can be handed off twice, and the agent may have begun after the first time.
    starting = [each for each in message_ids if not (turn := db.session.get(Turn, each)) or turn.ended_at]
    if not starting:
        return
    attempt = _attempt(task_id)
    with changing(task_id):
        for message_id in starting:
            turn = _turn_of(task_id, message_id)
            turn.checkpoint_before, turn.checkpoint_after = attempt.checkpoint, None
            turn.started_at, turn.ended_at, turn.problem = now(), None, attempt.problem
            turn.changed_files, turn.reverted = 0, False
        bump(task_id, Topic.REVIEW)


def end_by_hand(task_id: str, session_id: str) -> None:
    end(task_id, *(message.id for message in unfinished(get_session(task_id, session_id))))


def unfinished(session: Session) -> list[Message]:
    """Messages whose end only the user can tell: those handed off, and those that a crash cut short."""
    started = Turn.id.is_not(None) & (Message.delivery != Delivery.SENDING)
    handed_off = Message.delivery.in_([Delivery.WAITING, Delivery.DELIVERED]) & (session.agent == HANDOFF)
    query = (
        sa.select(Message, Turn.id)
        .outerjoin(Turn)
        .where(
            Message.session_id == session.id, Message.delivery.in_(list(Delivery)), Turn.ended_at.is_(None)
        )
        .where(started | handed_off)
    )
    # Sorted here, so that the database uses its index of deliveries and does not walk the whole session.
    rows = sorted(db.session.execute(query), key=lambda row: row.Message.position or 0)
    return [message for message, turn_id in rows if turn_id or Sent.of(message.data).feedback]


def end(task_id: str, *message_ids: str) -> None:
    """Messages that end together share a checkpoint."""
    turns = {each: db.session.get(Turn, each) for each in message_ids}
    befores = {
        each: turn.checkpoint_before if turn else None for each, turn in turns.items() if not _is_final(turn)
    }
    if not befores:
        return
    attempt = _attempt(task_id, since=set(filter(None, befores.values())))
    with changing(task_id):
        items.look_again(task_id)
        for message_id, before in befores.items():
            turn = _turn_of(task_id, message_id)
            turn.checkpoint_after, turn.ended_at = attempt.checkpoint, now()
            turn.changed_files = attempt.changed_files.get(before or "", 0)
            turn.problem = attempt.problem if before else turn.problem
            items.put_up(turn)


def _is_final(turn: Turn | None) -> bool:
    """An agent elsewhere may reply more than once, but what a later turn did is not this turn's."""
    if not (turn and turn.ended_at):
        return False
    return turn.reverted or turns_of(turn.task_id)[0].started_at > turn.ended_at


def _attempt(task_id: str, since: Collection[str] = ()) -> _Attempt:
    try:
        task = get_task(task_id)
        checkpoint = checkpoints.take(task)
        listing.since_start(task, checkpoint)
        changed = {before: len(changes_between(store_of(task), before, checkpoint)) for before in since}
        return _Attempt(checkpoint, changed)
    except (KandevError, OSError) as error:
        return _Attempt(problem=storable(str(error)))


def _turn_of(task_id: str, message_id: str) -> Turn:
    if turn := db.session.get(Turn, message_id):
        return turn
    sent = Sent.of(db.session.get_one(Message, message_id).data)
    words = sent.text or " · ".join(part.comment for part in sent.feedback) or _("Attachments")
    turn = Turn(id=message_id, task_id=task_id, title=" ".join(words.split())[:MAX_TITLE_CHARS])
    db.session.add(turn)
    db.session.flush()
    return turn


def turns_of(task_id: str) -> Sequence[Turn]:
    """The latest first."""
    query = sa.select(Turn).where(Turn.task_id == task_id).order_by(Turn.started_at.desc())
    return db.session.scalars(query).all()


def last_turn(session: Session) -> Turn | None:
    query = (
        sa.select(Turn).join(Message).where(Turn.task_id == session.task_id, Message.session_id == session.id)
    )
    return db.session.scalar(query.order_by(Turn.started_at.desc()).limit(1))


def _never_failing(step: Callable[..., None]) -> Callable[..., None]:
    """A turn goes on whatever happens to its review."""

    @wraps(step)
    def receive(task_id: str, message_ids: Sequence[str]) -> None:
        try:
            step(task_id, *message_ids)
        except (NotFound, Archived):
            pass
        except Exception:
            log.exception("event=review.%s task_id=%s outcome=failed", step.__name__, task_id)

    return receive


signals.turn_starting.connect(_never_failing(start), weak=False)
signals.turn_ended.connect(_never_failing(end), weak=False)
