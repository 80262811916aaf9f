"""The database connection, and the one way to write to it."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any, ClassVar

import msgspec
import sqlalchemy as sa
from flask import Flask, current_app
from flask_babel import gettext as _
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import DeclarativeBase

from kandev.core.errors import Invalid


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


db = SQLAlchemy(metadata=Model.metadata, session_options={"expire_on_commit": False})


def connect(app: Flask, url: str) -> None:
    app.config["SQLALCHEMY_DATABASE_URI"] = url.replace("postgres://", "postgresql://", 1)
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
        "json_serializer": lambda value: msgspec.json.encode(value).decode(),
        "json_deserializer": msgspec.json.decode,
        "max_overflow": 40,
        # Otherwise a failed statement would copy comments and captures into the log.
        "hide_parameters": True,
    }
    try:
        db.init_app(app)
    except (sa.exc.ArgumentError, ImportError, TypeError) as error:
        raise Invalid(
            _(
                "Cannot use KANDEV_DATABASE_URL (%(cause)s). Give sqlite:////path/to/file, or a "
                "postgresql:// address with the postgresql extra installed.",
                cause=error,
            )
        ) from error
    with app.app_context():
        sqlite = db.engine.name == "sqlite"
        if sqlite:
            sa.event.listen(db.engine, "connect", _configure_sqlite)
            sa.event.listen(db.engine, "begin", _begin_sqlite)
    # SQLite makes a second writer sleep and retry; a lock hands over at once.
    app.extensions["kandev.writer"] = threading.Lock() if sqlite else nullcontext()


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: sa.Connection) -> None:
    writing = connection.get_execution_options().get("writing")
    connection.connection.cursor().execute("BEGIN IMMEDIATE" if writing else "BEGIN")


@contextmanager
def transaction() -> Iterator[None]:
    """Commits the block or rolls it back. Rows read before it are detached: read them again inside."""
    session = db.session()
    assert "after_commit" not in session.info, "transactions do not nest"
    session.close()
    callbacks = session.info["after_commit"] = []
    try:
        with current_app.extensions["kandev.writer"], session.begin():
            session.connection(execution_options={"writing": True})
            yield
    finally:
        del session.info["after_commit"]
    for callback in callbacks:
        callback()


def after_commit(callback: Callable[[], object]) -> None:
    db.session.info["after_commit"].append(callback)


def new_id() -> str:
    return str(uuid.uuid4())


def now() -> datetime:
    return datetime.now(UTC)


def one_of(column: str, values: Any) -> sa.CheckConstraint:
    listed = ", ".join(f"'{value}'" for value in values)
    return sa.CheckConstraint(f"{column} IN ({listed})", name=column)
