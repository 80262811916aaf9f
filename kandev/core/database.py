"""The database connection, and the one way to write to it."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

import sqlalchemy as sa
from flask import Flask, current_app
from flask_sqlalchemy import SQLAlchemy
from flask_sqlalchemy.session import Session
from sqlalchemy.orm import DeclarativeBase

from kandev.core import engines
from kandev.core.faults import StorageFault, explained
from kandev.core.files import replacing
from kandev.core.settings import Settings

log = logging.getLogger(__name__)


class Timestamp(sa.TypeDecorator[datetime]):
    """UTC in and out; SQLite would drop the zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Model(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: sa.Text,
        datetime: Timestamp,
        dict[str, Any]: sa.JSON(none_as_null=True),
    }


class _Session(Session):
    def close(self) -> None:
        """What was read stays true if the connection has broken since."""
        try:
            super().close()
        except StorageFault:
            super().close()


db = SQLAlchemy(metadata=Model.metadata, session_options={"class_": _Session, "expire_on_commit": False})


def connect(app: Flask, settings: Settings) -> None:
    url = engines.parse(settings.database_url, settings.home)
    app.config.update(SQLALCHEMY_DATABASE_URI=url, SQLALCHEMY_ENGINE_OPTIONS=engines.options_for(url))
    db.init_app(app)
    with app.app_context():
        engines.prepare(db.engine)
    app.extensions["kandev.writers"] = _Writers()


class _Writers:
    """This process's writers wait here, where they hold no connection and need not sleep and retry."""

    def __init__(self) -> None:
        self._lock, self._commits = threading.Lock(), 0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Gives up only when the line does not move."""
        seen = self._commits
        while not self._lock.acquire(timeout=engines.WAIT_SECONDS):
            if seen == self._commits:
                raise StorageFault("busy")
            seen = self._commits
        try:
            yield
            self._commits += 1
        finally:
            self._lock.release()


def sqlite_file() -> Path | None:
    """None on PostgreSQL."""
    return Path(str(db.engine.url.database)) if db.engine.name == "sqlite" else None


def copy_sqlite(file: Path) -> None:
    """The database at one moment, without making its writers wait."""
    with explained(), replacing(file) as draft, closing(db.engine.raw_connection()) as connection:
        connection.cursor().execute("VACUUM INTO ?", [str(draft)])


@contextmanager
def transaction() -> Iterator[None]:
    """Commits the block or rolls it back. Rows read before it are detached: read them again inside."""
    session = db.session()
    assert "after_commit" not in session.info, "transactions do not nest"
    session.close()
    callbacks = session.info["after_commit"] = []
    try:
        with explained(), current_app.extensions["kandev.writers"].turn(), session.begin():
            session.connection(execution_options={"writing": True})
            yield
    finally:
        del session.info["after_commit"]
    for callback in callbacks:
        try:
            with explained():
                callback()
        except StorageFault as error:
            # The change is stored, so its caller must not hear that it failed.
            log.warning("event=database.after_commit outcome=failed fault=%s", error.kind)


def after_commit(callback: Callable[[], object]) -> None:
    db.session.info["after_commit"].append(callback)


def new_id() -> str:
    return str(uuid.uuid4())


def now() -> datetime:
    return datetime.now(UTC)


def one_of(column: str, values: Any) -> sa.CheckConstraint:
    listed = ", ".join(f"'{value}'" for value in values)
    return sa.CheckConstraint(f"{column} IN ({listed})", name=column)
