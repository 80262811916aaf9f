"""Brings the database to this release's schema."""

import sqlalchemy as sa
from flask_babel import gettext as _

from kandev.core.database import db
from kandev.core.errors import Invalid, Unavailable
from kandev.core.locks import exclusively
from kandev.core.settings import ROOT

FOLDER = ROOT / "migrations"


def migrate() -> None:
    # File names give the revisions, which spares most starts the import of Alembic.
    known = sorted(file.name[:4] for file in FOLDER.glob("versions/[0-9]*.py"))
    with exclusively("migration"):
        current = _current_revision()
        if current and current not in known:
            raise Invalid(_("A newer Kandev wrote this database. Upgrade Kandev to open it."))
        if current != known[-1]:
            _upgrade()


def _current_revision() -> str | None:
    try:
        with db.engine.connect() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        raise Unavailable(
            _("Cannot open the database (%(cause)s). Check KANDEV_DATABASE_URL.", cause=cause)
        ) from error


def _upgrade() -> None:
    from alembic import command, config

    with db.engine.execution_options(writing=True).begin() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(alembic, "head")
