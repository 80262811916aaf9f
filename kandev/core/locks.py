"""Locks between processes. The system releases them when their holder dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask_babel import gettext as _

from kandev.core.database import db
from kandev.core.errors import Unavailable
from kandev.core.settings import settings


class ServerLock:
    """There is one server for each database. The lock's file says where it listens."""

    def __init__(self) -> None:
        self._file = _lock_path("server").open("a+", encoding="utf-8")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            with self._file:
                self._file.seek(0)
                url = self._file.read()
            raise Unavailable(
                _("Kandev is already running at %(url)s. Use that one, or stop it first.", url=url)
            ) from None

    def publish(self, url: str) -> None:
        self._file.truncate(0)
        self._file.write(url)
        self._file.flush()

    def release(self) -> None:
        self._file.close()


@contextmanager
def exclusively(purpose: str) -> Iterator[None]:
    """Waits for every other process and thread that holds the lock of this name."""
    with _lock_path(purpose).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _lock_path(purpose: str) -> Path:
    if db.engine.name == "sqlite":
        database = Path(str(db.engine.url.database)).resolve()
        database.parent.mkdir(parents=True, exist_ok=True)
        return database.with_name(f"{database.name}.{purpose}.lock")
    return settings().home / f"{purpose}.lock"
