from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kandev.conversations.models import Message
from kandev.core.database import Model, new_id, now, one_of
from kandev.feedback.locations import whole_route


class Turn(Model):
    """What an agent did about one message."""

    __tablename__ = "review_turns"

    id: Mapped[str] = mapped_column(sa.ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True)
    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    title: Mapped[str]
    checkpoint_before: Mapped[str | None]
    checkpoint_after: Mapped[str | None]
    # Why a checkpoint is missing.
    problem: Mapped[str | None]
    changed_files: Mapped[int] = mapped_column(default=0)
    reverted: Mapped[bool] = mapped_column(default=False)
    started_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]

    message: Mapped[Message] = relationship()

    def public(self) -> dict[str, object]:
        names = ("id", "title", "problem", "changed_files", "reverted", "started_at", "ended_at")
        return {name: getattr(self, name) for name in names}


class Outcome(StrEnum):
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    NOT_FOUND = "not_found"
    # It looks different, but so it would without a change: at another width, or no longer hovered.
    UNSURE = "unsure"


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REOPENED = "reopened"


class Item(Model):
    """A feedback item that a turn carried."""

    __tablename__ = "review_items"
    __table_args__ = (one_of("outcome", Outcome), one_of("verdict", Verdict))

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    turn_id: Mapped[str] = mapped_column(sa.ForeignKey("review_turns.id", ondelete="CASCADE"), index=True)
    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    number: Mapped[int]
    comment: Mapped[str]
    # The item as it was pending.
    capture: Mapped[dict[str, Any]]
    # Goes up whenever the item is to be looked for afresh, which makes slower reports void.
    round: Mapped[int] = mapped_column(default=1)
    outcome: Mapped[str | None]
    sighting: Mapped[dict[str, Any] | None]
    # In the row, so that it goes with its session or its task.
    image: Mapped[bytes | None] = mapped_column(deferred=True)
    image_digest: Mapped[str | None]
    verdict: Mapped[str | None]
    follow_up: Mapped[str | None]

    turn: Mapped[Turn] = relationship()

    @property
    def element_before(self) -> dict[str, Any] | None:
        """A fixed text no longer matches its quote, so the element that holds it stands for it."""
        anchor = self.capture.get("text_anchor")
        element: dict[str, Any] | None = (
            anchor["containing_element"] if anchor else self.capture.get("element_snapshot")
        )
        return element

    @property
    def width_before(self) -> float | None:
        view = self.capture.get("capture_rect") or self.capture.get("text_anchor") or {}
        width: float | None = view.get("viewport_width")
        return width

    @property
    def route(self) -> str:
        return whole_route(self.capture["page_route"], self.capture.get("page_hash_route"))

    def public(self) -> dict[str, object]:
        names = ("id", "turn_id", "number", "comment", "capture", "round", "outcome", "sighting", "verdict")
        return {name: getattr(self, name) for name in (*names, "follow_up")}
