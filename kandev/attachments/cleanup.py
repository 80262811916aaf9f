"""Removes the files that nothing owns."""

import asyncio
import logging
from contextlib import AbstractContextManager
from datetime import timedelta

import sqlalchemy as sa

from kandev.attachments.models import Attachment, Owner
from kandev.core import leftovers
from kandev.core.database import db, now, transaction
from kandev.core.files import is_locked, locking
from kandev.core.runtime import Runtime
from kandev.core.settings import settings

log = logging.getLogger(__name__)

STAGED_LIFETIME = timedelta(hours=24)
SWEEP_SECONDS = 600


async def sweep_regularly(runtime: Runtime) -> None:
    while True:
        await runtime.call(sweep)
        await asyncio.sleep(SWEEP_SECONDS)


def sweep() -> int:
    leftovers.settle_abandoned()
    expired = (Attachment.owner == Owner.STAGED) & (Attachment.created_at < now() - STAGED_LIFETIME)
    with transaction():
        db.session.execute(sa.update(Attachment).where(expired).values(owner=Owner.DISCARDED))
    return remove_discarded()


def remove_discarded() -> int:
    discarded = db.session.scalars(sa.select(Attachment).where(Attachment.owner == Owner.DISCARDED)).all()
    if is_locked(settings().home):
        return 0
    removed = [attachment.id for attachment in discarded if _remove_file(attachment)]
    if removed:
        with transaction():
            db.session.execute(sa.delete(Attachment).where(Attachment.id.in_(removed)))
    return len(removed)


def holding_files() -> AbstractContextManager[None]:
    """What is discarded meanwhile keeps its file, until the next removal or sweep."""
    return locking(settings().home)


def _remove_file(attachment: Attachment) -> bool:
    try:
        leftovers.remove(attachment.path.parent)
    except OSError as error:
        log.warning(
            "event=attachment.remove attachment_id=%s outcome=failed errno=%s", attachment.id, error.errno
        )
        return False
    return True
