"""Copies rows between databases of either kind. It knows no models, so it serves every revision."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from kandev.core.engines import OPTIONS
from kandev.core.migrations import upgrade

_BATCH = 200


@contextmanager
def new_file(file: Path, revision: str) -> Iterator[sa.Connection]:
    """An empty SQLite database with that revision's tables."""
    file.unlink(missing_ok=True)
    with writing_file(file) as connection:
        upgrade(connection, revision)
        yield connection


@contextmanager
def writing_file(file: Path) -> Iterator[sa.Connection]:
    with _engine(file.as_uri()).begin() as connection:
        yield connection


@contextmanager
def reading_file(file: Path) -> Iterator[sa.Connection]:
    """Leaves the file and its folder as they are."""
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    with _engine(f"{file.as_uri()}?{mode}").connect() as connection:
        # The file may be anybody's.
        connection.exec_driver_sql("PRAGMA trusted_schema=OFF")
        yield connection


def _engine(uri: str) -> sa.Engine:
    return sa.create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=sa.NullPool, **OPTIONS
    )


def revision_of(connection: sa.Connection) -> str:
    return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())


def tables_of(connection: sa.Connection) -> list[sa.Table]:
    """Of a file that `new_file` made. Parents come before their children."""
    schema = sa.MetaData()
    schema.reflect(connection, only=lambda name, _schema: name != "alembic_version")
    for table in schema.tables.values():
        for column in table.columns:
            if isinstance(column.type, sa.JSON):
                column.type = sa.JSON(none_as_null=True)
    return schema.sorted_tables


def copy(tables: Sequence[sa.Table], source: sa.Connection, target: sa.Connection) -> None:
    """A row whose key the target has already is left out."""
    for table in tables:
        names, keys = table.columns.keys(), table.primary_key.columns.keys()
        taken = set(map(tuple, target.execute(sa.select(*table.primary_key))))
        for batch in source.execute(table.select().execution_options(yield_per=_BATCH)).partitions():
            rows = [dict(zip(names, row, strict=True)) for row in batch]
            if new := [row for row in rows if tuple(row[key] for key in keys) not in taken]:
                target.execute(table.insert(), new)


def damage_in(connection: sa.Connection) -> str | None:
    """The first thing that SQLite finds wrong with its file."""
    verdict = str(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar())
    if verdict != "ok":
        return verdict.rpartition("\n")[2]
    orphan = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    return f"{orphan[0]} → {orphan[2]}" if orphan else None
