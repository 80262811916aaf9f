"""Files and rows cannot change in one transaction. A note made beforehand lets a crash be tidied up.

Only noted paths are ever removed, so opening the home folder with another database costs no file.
"""

import fcntl
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

import sqlalchemy as sa

from kandev.core.database import Model, db
from kandev.core.faults import StorageFault
from kandev.core.settings import settings

log = logging.getLogger(__name__)


@contextmanager
def kept_only_with(model: type[Model], row_id: str, path: Path) -> Iterator[None]:
    """Put it around the transaction that adds or deletes the row. However that ends, `path` follows."""
    _notes().mkdir(exist_ok=True)
    note = _notes() / quote(f"{model.__tablename__}/{row_id}/{path.relative_to(settings().home)}", safe="")
    with note.open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        try:
            yield
        finally:
            _settle(note)


def settle_abandoned() -> None:
    for note in _notes().glob("*%2F*"):
        # Its writer is alive and holds it, or has just finished.
        with suppress(BlockingIOError, FileNotFoundError), note.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _settle(note)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _settle(note: Path) -> None:
    """If this fails, the note stays for the next sweep."""
    name, row_id, path = unquote(note.name).split("/", 2)
    row = sa.table(name, sa.column("id")).c.id
    try:
        with db.engine.connect() as connection:
            stored = connection.scalar(sa.select(row).where(row == row_id))
        if not stored:
            remove(settings().home / path)
        note.unlink(missing_ok=True)
    except (OSError, StorageFault) as error:
        log.warning("event=leftovers.settle id=%s outcome=failed error=%s", row_id, type(error).__name__)


def _notes() -> Path:
    return settings().home / "unsettled"
