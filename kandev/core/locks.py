"""Locks between the processes that use one database. Each is released when its holder dies.

A lock is a file's, and on PostgreSQL also an advisory lock, which reaches other homes and machines.
"""

import fcntl
import hashlib
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from kandev.core.database import db, sqlite_file
from kandev.core.engines import lock_key
from kandev.core.errors import Unavailable
from kandev.core.faults import StorageFault, explained
from kandev.core.languages import gettext as _
from kandev.core.settings import settings

_HOLDER = sa.text(
    "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) "
    "WHERE locktype = 'advisory' AND granted AND datname = current_database() "
    "AND (classid::bigint << 32 | objid::bigint) = :key"
)
# Otherwise a machine that lost its power would keep the lock for two hours.
_NOTICE_DEATH = "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4"


class AlreadyRunning(Unavailable):
    def __init__(self, holder: str):
        url, _space, machine = holder.partition(" ")
        if not url:
            message = _(
                "Another Kandev is starting on this database, or restoring it. Try again in a moment."
            )
        else:
            where = url if holder in (url, _signature(url)) else f"{url} ({machine})"
            message = _("Kandev is already running at %(url)s. Use that one, or stop it first.", url=where)
        super().__init__(message)
        self.holder, self.url = holder, url


class ServerLock:
    """There is one server for each database. The lock says where it listens."""

    def __init__(self) -> None:
        self._engine = db.engine
        self._name = ""
        self._connection: sa.Connection | None = None
        self._file = _lock_path("server").open("a+b", buffering=0)
        try:
            self._lock_file()
            if self._engine.name == "postgresql":
                self.connection()
        except Unavailable:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.release()

    def _lock_file(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.seek(0)
            raise AlreadyRunning(self._file.read().decode(errors="replace")) from None
        self._file.truncate(0)

    def publish(self, url: str) -> None:
        self._name = _signature(url)
        with explained():
            self._file.write(url.encode())
        if self._connection:
            self._sign(self._connection)

    def connection(self) -> sa.Connection:
        """A connection that holds the lock while it lasts. After `disconnect`, this takes the lock again."""
        if self._connection is None:
            self._connection = self._engine.connect()
            try:
                if self._engine.name == "postgresql":
                    self._lock_database(self._connection)
            except Unavailable:
                self.disconnect()
                raise
        return self._connection

    def _lock_database(self, connection: sa.Connection) -> None:
        self._sign(connection)
        with connection.begin():
            connection.exec_driver_sql(_NOTICE_DEATH)
            if connection.scalar(sa.select(sa.func.pg_try_advisory_lock(lock_key("server")))):
                return
            holder = connection.scalar(_HOLDER, {"key": lock_key("server")}) or ""
        # A command that soon lets go, or this server's last connection, which is not yet known to be dead.
        raise StorageFault("busy") if self._name and holder in ("", self._name) else AlreadyRunning(holder)

    def _sign(self, connection: sa.Connection) -> None:
        with connection.begin():
            connection.execute(sa.select(sa.func.set_config("application_name", self._name, False)))

    def disconnect(self) -> None:
        """For a connection that broke, and before a fork. The file stays locked."""
        connection, self._connection = self._connection, None
        if connection is None:
            return
        # Closing would release it too, but a moment after the next start has asked for it.
        if self._engine.name == "postgresql" and not connection.invalidated:
            with suppress(StorageFault):
                connection.execute(sa.select(sa.func.pg_advisory_unlock_all()))
        connection.invalidate()
        connection.close()

    def release(self) -> None:
        self.disconnect()
        self._file.close()


@contextmanager
def exclusively(purpose: str) -> Iterator[None]:
    """Waits for every other process and thread that holds the lock of this name."""
    with _lock_path(purpose).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if sqlite_file():
            yield
            return
        connection = db.engine.connect()
        try:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(lock_key(purpose))))
            yield
        finally:
            # A connection that broke has released the lock, and says nothing about the block's outcome.
            with suppress(StorageFault):
                connection.rollback()
            connection.close()


def _signature(url: str) -> str:
    """The name of the server's connection, which PostgreSQL cuts to 63 bytes."""
    return f"{url} {socket.gethostname()}"[:63]


def _lock_path(purpose: str) -> Path:
    if file := sqlite_file():
        file.parent.mkdir(parents=True, exist_ok=True)
        return file.with_name(f"{file.name}.{purpose}.lock")
    return lock_in_home(purpose)


def lock_in_home(purpose: str) -> Path:
    database = hashlib.sha256(db.engine.url.render_as_string().encode()).hexdigest()[:8]
    return settings().home / f"kandev.{database}.{purpose}.lock"
