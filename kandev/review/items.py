"""The items that are up for review."""

from collections.abc import Sequence

import sqlalchemy as sa

from kandev.attachments.staging import get_attachment
from kandev.conversations.shapes import Sent
from kandev.core.changes import Topic, bump
from kandev.core.database import db
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _
from kandev.review.models import Item, Turn
from kandev.tasks import changing


def put_up(turn: Turn) -> None:
    """In the caller's transaction. A resent message takes over what its first attempt left undecided."""
    if db.session.scalar(sa.select(Item.id).where(Item.turn_id == turn.id).limit(1)):
        return
    parts = [part for part in Sent.of(turn.message.data).feedback if part.item]
    carried = {part.item["id"] for part in parts}
    for item in undecided(turn.task_id):
        if item.capture["id"] in carried:
            db.session.delete(item)
    db.session.add_all(
        Item(
            turn_id=turn.id, task_id=turn.task_id, number=part.number, comment=part.comment, capture=part.item
        )
        for part in parts
    )


def check_again(task_id: str) -> None:
    with changing(task_id):
        look_again(task_id)


def look_again(task_id: str) -> None:
    """In the caller's transaction: the folder has changed, so what was seen no longer holds."""
    forgotten = {"outcome": None, "sighting": None, "image": None, "image_digest": None}
    db.session.execute(
        sa.update(Item).where(_is_undecided(task_id)).values(round=Item.round + 1, **forgotten)
    )
    bump(task_id, Topic.REVIEW)


def undecided(task_id: str) -> Sequence[Item]:
    return db.session.scalars(sa.select(Item).where(_is_undecided(task_id))).all()


def tally(task_id: str) -> dict[str | None, int]:
    """How many undecided items have each outcome."""
    query = sa.select(Item.outcome, sa.func.count()).where(_is_undecided(task_id)).group_by(Item.outcome)
    return dict(db.session.execute(query).all())


def rounds(task_id: str) -> int:
    """A number that changes whenever there is something new to look for."""
    return db.session.scalar(sa.select(sa.func.sum(Item.round)).where(Item.task_id == task_id)) or 0


def under_review(task_id: str) -> Sequence[Item]:
    """Those of the latest turn that carried any, then of earlier turns that are not all decided."""
    in_order = (
        sa.select(Item).join(Turn).where(Item.task_id == task_id).order_by(Turn.started_at.desc(), Turn.id)
    )
    latest = db.session.scalar(in_order.with_only_columns(Item.turn_id).limit(1))
    open_turns = {item.turn_id for item in undecided(task_id)}
    query = in_order.where(Item.turn_id.in_([latest, *open_turns])).order_by(Item.number)
    return db.session.scalars(query).all()


def get_item(task_id: str, item_id: str) -> Item:
    item = db.session.get(Item, item_id)
    if item is None or item.task_id != task_id:
        raise NotFound(_("This item is no longer under review. It was resent, or its session was deleted."))
    return item


def picture_before(item: Item) -> bytes:
    return get_attachment(item.capture["screenshot_attachment_id"]).path.read_bytes()


def _is_undecided(task_id: str) -> sa.ColumnElement[bool]:
    return (Item.task_id == task_id) & Item.verdict.is_(None)
