"""Puts a backup in the place of the present data, which it saves first."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from kandev.core import files
from kandev.core.changes import Revision
from kandev.core.database import db, sqlite_file, transaction
from kandev.core.errors import Invalid, Unavailable
from kandev.core.faults import StorageFault
from kandev.core.home import new_backup_path
from kandev.core.languages import gettext as _
from kandev.core.locks import AlreadyRunning, ServerLock
from kandev.core.migrations import Newer, current_revision, known_revisions, migrate
from kandev.core.pausing import server_paused
from kandev.core.settings import settings
from kandev.review.store import lay_out
from kandev.shares import kept
from kandev.tasks import folder_of_imports
from kandev.upkeep import archive, rows
from kandev.upkeep.backup import LOGINS, back_up
from kandev.upkeep.inventory import Inventory
from kandev.upkeep.rehearsal import rehearse

# These describe the world outside, which does not go back: browsers, and gists that must stay revocable.
_KEPT = (*LOGINS, "preview_ports", "task_shares")
# A client keeps the snapshot with the higher revision, so none may fall.
_RAISE_REVISION = sa.text(
    "INSERT INTO revisions (task_id, topic, revision) SELECT id, :topic, :revision + 1 FROM tasks "
    "WHERE id = :task_id ON CONFLICT DO UPDATE SET revision = max(revision, excluded.revision)"
)


@dataclass(frozen=True)
class Restored:
    inventory: Inventory
    # A backup of what was there.
    earlier: Path | None


def restore(file: Path, on_set_aside: Callable[[Path], object]) -> Restored:
    """The caller hears at once where an unreadable database went, because a later step may fail."""
    with tempfile.TemporaryDirectory(prefix=".kandev-", dir=settings().home) as name:
        scratch = Path(name)
        rehearsed = _prepare(file, scratch)
        with _undisturbed(on_set_aside):
            return _replace(rehearsed, scratch)


@contextmanager
def _undisturbed(on_set_aside: Callable[[Path], object]) -> Iterator[None]:
    """The database is of this release, and no agent or dev server works on it."""
    try:
        lock = ServerLock()
    except AlreadyRunning as server:
        if not server.url:
            raise
        if _must_be_set_aside() or current_revision() != known_revisions()[-1]:
            raise _in_the_way(server) from None
        with server_paused() as paused:
            if not paused:
                raise _in_the_way(server) from None
            yield
        return
    with lock:
        if present := _must_be_set_aside():
            on_set_aside(_set_aside(present))
        migrate(server_is_locked=True)
        yield


def _in_the_way(server: AlreadyRunning) -> Unavailable:
    return Unavailable(
        _(
            "Kandev is running at %(url)s, and cannot pause for this. "
            "Stop it, then restore. Nothing was changed.",
            url=server.url,
        )
    )


def _replace(rehearsed: Path, scratch: Path) -> Restored:
    # Nobody can write between the saving and the replacing.
    with transaction():
        before = Inventory.of(db.session.connection())
        earlier = new_backup_path(settings().home, "before-restore", ".zip") if before.stores else None
        if earlier:
            back_up(earlier)
        restored = _replace_rows(rehearsed, db.session.connection())
        _add_files(restored, scratch)
    # A task that comes back from deletion counts its revisions again, and previews are found by those.
    kept.forget_all()
    for folder in before.folders() - restored.folders():
        shutil.rmtree(settings().home / folder, ignore_errors=True)
    return Restored(restored, earlier)


def _prepare(file: Path, scratch: Path) -> Path:
    rehearsed = scratch / "rehearsed.sqlite3"
    with file.open("rb") as opened:
        # Such is the copy that an upgrade makes.
        is_database = opened.read(16) == b"SQLite format 3\0"
    if is_database:
        rehearse(file, rehearsed, settings().home)
    else:
        manifest = archive.unpack(file, scratch)
        rehearse(scratch / archive.DATABASE, rehearsed, Path(manifest.home))
    return rehearsed


def _must_be_set_aside() -> Path | None:
    file = sqlite_file()
    return file if file and not _is_readable() else None


def _set_aside(file: Path) -> Path:
    db.engine.dispose()
    (folder := new_backup_path(settings().home, "set-aside", "")).mkdir()
    for part in (Path(f"{file}{suffix}") for suffix in ("", "-wal", "-shm")):
        if part.exists():
            shutil.move(part, folder)
    return folder


def _is_readable() -> bool:
    try:
        if current_revision() is None:
            return True
        with db.engine.connect() as connection:
            return not rows.damage_in(connection)
    except Newer:
        return False
    except StorageFault as error:
        if error.kind != "damaged":
            raise
        return False


def _replace_rows(rehearsed: Path, target: sa.Connection) -> Inventory:
    with rows.writing_file(rehearsed) as source:
        if revisions := [dict(row) for row in target.execute(sa.select(Revision.__table__)).mappings()]:
            source.execute(_RAISE_REVISION, revisions)
        tables = rows.tables_of(source)
        for table in reversed(tables):
            if table.name not in _KEPT:
                target.execute(table.delete())
        try:
            rows.copy(tables, source, target)
        except sa.exc.StatementError as error:
            cause = str(error.orig).partition("\n")[0]
            raise Invalid(
                _(
                    "The database refuses a row of this backup (%(cause)s), so nothing was restored.",
                    cause=cause,
                )
            ) from error
        return Inventory.of(source)


def _add_files(inventory: Inventory, scratch: Path) -> None:
    """Before the commit. A name always has the same content, so the present rows lose nothing by it."""
    home = settings().home
    folder_of_imports().mkdir(exist_ok=True)
    for folder in inventory.folders():
        for file in [each for each in (scratch / folder).rglob("*") if each.is_file()]:
            path = home / file.relative_to(scratch)
            path.parent.mkdir(parents=True, exist_ok=True)
            if folder not in inventory.stores:
                files.sync(file)
            shutil.move(file, path)
        if folder in inventory.stores and (home / folder).is_dir():
            lay_out(home / folder)
