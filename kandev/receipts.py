"""Makes retries safe: a request that was accepted once is answered again, never carried out again."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.database import Model, db
from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.core.schemas import fingerprint


class Receipt(Model):
    """Outlives what its request made, which may since have been sent, cancelled or deleted."""

    __tablename__ = "receipts"

    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    caller_id: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    answer: Mapped[dict[str, Any]]


def earlier_answer(task_id: str, kind: str, caller_id: str, request: object) -> dict[str, Any] | None:
    receipt = db.session.get(Receipt, (task_id, kind, caller_id))
    if receipt and receipt.fingerprint != fingerprint(request):
        raise Conflict(_("This id was already used for something different. Use a new id."))
    return receipt.answer if receipt else None


def record(task_id: str, kind: str, caller_id: str, request: object, answer: dict[str, Any]) -> None:
    db.session.add(
        Receipt(
            task_id=task_id, kind=kind, caller_id=caller_id, fingerprint=fingerprint(request), answer=answer
        )
    )
