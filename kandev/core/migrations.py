"""Brings the database to this release's schema."""

import re
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path

import sqlalchemy as sa

from kandev.core import home
from kandev.core.database import copy_sqlite, db, sqlite_file
from kandev.core.engines import WAIT_SECONDS
from kandev.core.errors import Invalid, Unavailable
from kandev.core.faults import explained
from kandev.core.languages import gettext as _
from kandev.core.locks import AlreadyRunning, ServerLock, exclusively
from kandev.core.settings import ROOT, settings

FOLDER = ROOT / "migrations"
_REVISION = "SELECT version_num FROM alembic_version"


class Newer(Invalid):
    """A later release wrote it."""


def known_revisions() -> list[str]:
    """Oldest first. File names give them, which spares most starts the import of Alembic."""
    return sorted(file.name[:4] for file in FOLDER.glob("versions/[0-9]*.py"))


def migrate(*, server_is_locked: bool = False) -> None:
    latest = known_revisions()[-1]
    if current_revision() == latest:
        return
    with explained(), exclusively("migration"):
        if (current := current_revision()) is None:
            _create()
        elif current != latest:
            with nullcontext() if server_is_locked else _without_server():
                if sqlite_file():
                    copy_sqlite(home.new_backup_path(settings().home, "before-upgrade", ".sqlite3"))
                _upgrade()


def current_revision() -> str | None:
    """None for an empty database. One that this release cannot use is refused, and is not written to."""
    with explained():
        revision = _revision_in(file) if (file := sqlite_file()) else _revision_on_server()
    if revision is None or revision in known_revisions():
        return revision
    if re.fullmatch(r"\d{4}", revision):
        raise Newer(_("A newer Kandev wrote this database. Upgrade Kandev to open it."))
    raise Invalid(_("This database belongs to another program. Name an empty one in KANDEV_DATABASE_URL."))


def _revision_in(file: Path) -> str | None:
    if not file.exists():
        return None
    # A writer would fold a log that a crash left into the file; a reader would leave a new log behind.
    mode = "ro" if Path(f"{file}-wal").exists() else "rw"
    with closing(sqlite3.connect(f"{file.as_uri()}?mode={mode}", WAIT_SECONDS, uri=True)) as connection:
        tables = {name for [name] in connection.execute("SELECT name FROM sqlite_master")}
        if "alembic_version" not in tables:
            return "foreign" if tables else None
        return "".join(str(revision) for [revision] in connection.execute(_REVISION))


def _revision_on_server() -> str | None:
    with db.engine.connect() as connection:
        if connection.exec_driver_sql("SELECT to_regclass('alembic_version')").scalar() is None:
            return None
        return "".join(connection.exec_driver_sql(_REVISION).scalars())


def _without_server() -> ServerLock:
    try:
        return ServerLock()
    except AlreadyRunning as error:
        raise Unavailable(
            _(
                "An older Kandev is running at %(url)s. Stop it, so that this one can upgrade the database.",
                url=error.url,
            )
        ) from None


def _create() -> None:
    if file := sqlite_file():
        file.touch(0o600)
    else:
        _require_unicode()
    _upgrade()


def _require_unicode() -> None:
    with db.engine.connect() as connection:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise Invalid(
            _(
                "The database holds only %(encoding)s text. Create it with the encoding UTF8.",
                encoding=encoding,
            )
        )


def _upgrade() -> None:
    """All or nothing."""
    with db.engine.connect().execution_options(writing=True) as connection:
        # SQLite changes a column by replacing its table, and dropping the old one would cascade.
        if sqlite_file():
            connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
        try:
            with connection.begin():
                upgrade(connection, "head")
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise Unavailable(
                _("Cannot set up the database (%(cause)s). It is as it was.", cause=cause)
            ) from error
        finally:
            connection.invalidate()


def upgrade(connection: sa.Connection, revision: str) -> None:
    from alembic import command, config

    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(alembic, revision)
