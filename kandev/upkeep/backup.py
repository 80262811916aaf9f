"""Saves the database and its files as they were at one moment, while the server goes on writing."""

import re
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kandev import __version__
from kandev.attachments.cleanup import holding_files
from kandev.core.database import copy_sqlite, db, now, sqlite_file
from kandev.core.errors import NotFound, Unavailable
from kandev.core.files import replacing
from kandev.core.languages import gettext as _
from kandev.core.migrations import current_revision
from kandev.core.settings import settings
from kandev.upkeep import rows
from kandev.upkeep.archive import DATABASE, FORMAT, MANIFEST, NOTES, OBJECT, Manifest
from kandev.upkeep.inventory import Inventory

ATTEMPTS = 50
LOGINS = ("logins", "login_links")


@dataclass(frozen=True)
class Saved:
    inventory: Inventory
    # Attachments whose file was lost before the backup.
    missing: set[str]


def back_up(file: Path) -> Saved:
    if current_revision() is None:
        raise NotFound(
            _(
                "There is no data to back up yet. Check KANDEV_HOME, which is %(folder)s.",
                folder=settings().home,
            )
        )
    # Beside the file, because the home's disk may be the one that is full.
    with (
        holding_files(),
        replacing(file) as draft,
        tempfile.TemporaryDirectory(prefix=".kandev-", dir=file.parent) as scratch,
        zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive,
    ):
        files, database = _Files(archive), Path(scratch, DATABASE)
        saved = _save_one_moment(files, database)
        files.add_notes()
        archive.write(database, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        manifest = Manifest(FORMAT, __version__, now(), str(settings().home), len(archive.filelist))
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return saved


def _save_one_moment(files: "_Files", database: Path) -> Saved:
    """A file never changes, and attachments are held. So a copy is whole unless a task was deleted."""
    # First the bulk, so that little time passes between the rows and the last of their files.
    files.add(Inventory.now())
    for _attempt in range(ATTEMPTS):
        held = _copy_rows(database)
        missing = files.add(held)
        if held.stores <= Inventory.now().stores:
            return Saved(held, missing)
    raise Unavailable(_("Things are being deleted faster than they can be saved. Try again in a moment."))


def _copy_rows(file: Path) -> Inventory:
    if sqlite_file():
        copy_sqlite(file)
    else:
        with db.engine.connect() as source, rows.new_file(file, rows.revision_of(source)) as target:
            rows.copy(rows.tables_of(target), source, target)
    with rows.writing_file(file) as connection:
        connection.exec_driver_sql("PRAGMA secure_delete=ON")
        for table in LOGINS:
            connection.exec_driver_sql(f"DELETE FROM {table}")
        return Inventory.of(connection)


class _Files:
    """Stored as they are: images and git's objects are compressed already."""

    def __init__(self, archive: zipfile.ZipFile):
        self._archive, self._home = archive, settings().home
        self._added: set[str] = set()
        self._notes: dict[str, bytes] = {}

    def add(self, inventory: Inventory) -> set[str]:
        """Returns the attachments that have no file."""
        for name in inventory.attachments:
            self._add(name)
        for store in inventory.stores:
            # A deleted task's store may go at any point.
            with suppress(FileNotFoundError):
                self._add_store(store)
        return inventory.attachments.keys() - self._added

    def _add_store(self, store: str) -> None:
        # The notes first, because they name objects.
        for note in NOTES:
            with suppress(FileNotFoundError):
                self._notes[f"{store}/{note}"] = (self._home / store / note).read_bytes()
        for file in (self._home / store).glob("objects/*/*"):
            if re.fullmatch(OBJECT, name := "/".join(file.parts[-3:])):
                self._add(f"{store}/{name}")

    def _add(self, name: str) -> None:
        if name not in self._added:
            with suppress(FileNotFoundError):
                self._archive.write(self._home / name, name)
                self._added.add(name)

    def add_notes(self) -> None:
        for name, content in self._notes.items():
            # A power cut can leave one empty.
            if content:
                self._archive.writestr(name, content)
