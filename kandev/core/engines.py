"""Sets up SQLite and PostgreSQL to behave alike: one writer at a time, and a snapshot for each reader."""

import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from kandev.core.errors import Invalid
from kandev.core.faults import explained, fault
from kandev.core.languages import gettext as _

WAIT_SECONDS = 30
OPTIONS: dict[str, Any] = {
    "json_serializer": lambda value: msgspec.json.encode(value).decode(),
    "json_deserializer": msgspec.json.decode,
    # Otherwise a failed statement would copy comments and captures into the log.
    "hide_parameters": True,
}
_POOLS: dict[str, dict[str, Any]] = {
    "sqlite": {"pool_size": 8, "max_overflow": 40},
    # A server takes 100 connections unless it is told otherwise, and a new one is slow.
    "postgresql": {
        "pool_size": 24,
        "max_overflow": 24,
        "pool_pre_ping": True,
        "isolation_level": "REPEATABLE READ",
    },
}
_LIBPQ_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "client_encoding": "utf8",
}


def parse(text: str, home: Path) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        # Without the cause, which may repeat the password.
        raise _unusable() from None
    kind = url.get_backend_name().lower()
    if kind == "sqlite" and url.database not in (None, "", ":memory:") and not url.host:
        return sa.URL.create("sqlite", database=str((home / Path(str(url.database)).expanduser()).resolve()))
    if kind not in ("postgres", "postgresql"):
        raise _unusable()
    if "@" in (url.host or ""):
        raise Invalid(_("The password in KANDEV_DATABASE_URL holds an @. Write it as %(code)s.", code="%40"))
    if not find_spec("psycopg"):
        raise Invalid(_("KANDEV_DATABASE_URL names PostgreSQL. Install Kandev with its postgresql extra."))
    return url.set(drivername="postgresql+psycopg", query={**_LIBPQ_DEFAULTS, **url.query})


def _unusable() -> Invalid:
    return Invalid(
        _(
            "Cannot use KANDEV_DATABASE_URL. Write sqlite:////path/to/file or "
            "postgresql://user:password@host/database."
        )
    )


def options_for(url: sa.URL) -> dict[str, Any]:
    return OPTIONS | {"pool_timeout": WAIT_SECONDS, "pool_use_lifo": True} | _POOLS[url.get_backend_name()]


def prepare(engine: sa.Engine) -> None:
    """A connection with the execution option `writing` then begins by waiting for other writers."""
    sa.event.listen(engine, "handle_error", _explain)
    if engine.name == "sqlite":
        sa.event.listen(engine, "connect", _configure_sqlite)
    sa.event.listen(engine, "begin", _begin_sqlite if engine.name == "sqlite" else _begin_postgresql)


def lock_key(purpose: str) -> int:
    """Names an advisory lock in PostgreSQL, apart from those of other programs."""
    return int.from_bytes(b"KAND") << 32 | zlib.crc32(purpose.encode())


def _explain(context: sa.engine.ExceptionContext) -> BaseException | None:
    # A failed ping only makes the pool connect again.
    return None if context.is_pre_ping else fault(context.original_exception)


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    waiting = f"busy_timeout={WAIT_SECONDS * 1000}"
    # The limit gives back the space that a large import took in the log.
    for pragma in (
        waiting,
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "journal_size_limit=8000000",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: sa.Connection) -> None:
    writing = connection.get_execution_options().get("writing")
    with explained():
        connection.connection.cursor().execute("BEGIN IMMEDIATE" if writing else "BEGIN")


def _begin_postgresql(connection: sa.Connection) -> None:
    # Writers cannot race or deadlock. Each must see what the one that it waited for has committed.
    if connection.get_execution_options().get("writing"):
        connection.exec_driver_sql(
            f"SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{WAIT_SECONDS}s'; "
            f"SELECT pg_advisory_xact_lock({lock_key('writer')})"
        )
