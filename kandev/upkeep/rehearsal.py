"""Turns a backup's rows into a database of this release that is safe to start, apart from the real one."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec
import sqlalchemy as sa

from kandev.agents import turns
from kandev.core.app import create_core_app
from kandev.core.database import db, transaction
from kandev.core.faults import fault
from kandev.core.languages import gettext as _
from kandev.core.migrations import known_revisions, upgrade
from kandev.core.settings import settings, sqlite_url
from kandev.previews.dev_servers import runs
from kandev.previews.models import Run
from kandev.tasks import Task, folder_of_imports
from kandev.upkeep import archive, rows
from kandev.upkeep.backup import LOGINS

# These become paths and git's arguments.
_SHAPES = {
    "tasks": {"id": archive.PART},
    "task_sessions": {"id": archive.PART},
    "attachments": {"id": archive.PART, "name": archive.PART},
    "review_turns": {"checkpoint_before": archive.OBJECT_ID, "checkpoint_after": archive.OBJECT_ID},
}


def rehearse(saved: Path, file: Path, earlier_home: Path) -> None:
    """Takes only rows from `saved`. The tables are made here, so their checks hold and no trigger comes."""
    try:
        with rows.reading_file(saved) as source, rows.new_file(file, _revision(source)) as target:
            tables = [table for table in rows.tables_of(target) if table.name not in LOGINS]
            # A view in a table's place could be endless.
            if not {table.name for table in tables} <= set(sa.inspect(source).get_table_names()):
                raise archive.foreign()
            rows.copy(tables, source, target)
            upgrade(target, "head")
            _check(target)
    except (sa.exc.SQLAlchemyError, msgspec.MsgspecError, ValueError, TypeError, RecursionError) as error:
        raise _blame(error) from error
    with create_core_app(replace(settings(), database_url=sqlite_url(file))).app_context():
        _bring_to_rest(earlier_home)
        db.session.close()
        db.engine.dispose()


def _revision(source: sa.Connection) -> str:
    if "alembic_version" not in sa.inspect(source).get_table_names():
        raise archive.foreign()
    revision = rows.revision_of(source)
    if revision not in known_revisions():
        raise archive.newer() if re.fullmatch(r"\d{4}", revision) else archive.foreign()
    return revision


def _check(connection: sa.Connection) -> None:
    if damage := rows.damage_in(connection):
        raise archive.Damaged(damage)
    for table, shapes in _SHAPES.items():
        for column, shape in shapes.items():
            for value in connection.exec_driver_sql(f"SELECT {column} FROM {table}").scalars():
                if value is not None and not re.fullmatch(shape, value):
                    raise archive.Damaged(f"{table}.{column}")


def _blame(error: Exception) -> Exception:
    found = fault(error)
    return found if found and found.kind != "damaged" else archive.Damaged(getattr(error, "orig", error))


def _bring_to_rest(earlier_home: Path) -> None:
    """What was about to happen may have happened since, and a file must not start a program."""
    for ids in turns.busy_sessions():
        turns.fail(
            *ids, _("The backup was made during this turn. Check what the agent did before you resend.")
        )
    for server in runs.active():
        runs.record(server, state=Run.STOPPED, url=None)
    imported = Task.workspace_path == str(earlier_home / folder_of_imports().name)
    with transaction():
        db.session.execute(sa.update(Task).where(imported).values(workspace_path=str(folder_of_imports())))
