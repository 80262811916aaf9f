"""Each attachment has exactly one owner."""

from collections.abc import Sequence

import sqlalchemy as sa

from kandev.attachments.cleanup import remove_discarded
from kandev.attachments.models import Attachment, Owner
from kandev.core.database import after_commit, db
from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.tasks import changing


def owned_by(owner: Owner, task_id: str, ids: Sequence[str]) -> list[Attachment]:
    """All of these attachments, in this order, or a conflict."""
    if not ids:
        return []
    query = sa.select(Attachment).where(
        Attachment.id.in_(ids), Attachment.task_id == task_id, Attachment.owner == owner
    )
    found = {attachment.id: attachment for attachment in db.session.scalars(query)}
    if len(found) != len(ids):
        raise Conflict(
            _("An attachment has expired, was already used or belongs to another task. Attach it again."),
            code="attachment_conflict",
        )
    return [found[attachment_id] for attachment_id in ids]


def unstage(task_id: str, attachment_id: str) -> None:
    with changing(task_id):
        [staged] = owned_by(Owner.STAGED, task_id, [attachment_id])
        discard(Attachment.id == staged.id)


def discard(which: sa.ColumnElement[bool]) -> None:
    """Their files go once the caller's transaction has committed."""
    db.session.execute(sa.update(Attachment).where(which).values(owner=Owner.DISCARDED, message_id=None))
    after_commit(remove_discarded)
