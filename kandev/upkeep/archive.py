"""A backup is a zip file: a manifest, the rows as a SQLite database, and files as they lie in the home."""

import re
import shutil
import zipfile
import zlib
from datetime import datetime
from pathlib import Path

import msgspec

from kandev.core.errors import Invalid, Unavailable
from kandev.core.faults import explained
from kandev.core.languages import gettext as _
from kandev.core.schemas import KIB, excerpt, readable_size

FORMAT = 1
MANIFEST, DATABASE = "kandev-backup.json", "kandev.sqlite3"
# One part of a path, which cannot lead out of its folder.
PART = r"(?!\.\.?(?:/|\Z))[^/\\\x00]{1,255}"
OBJECT_ID = r"[0-9a-f]{40}"
OBJECT = rf"objects/(?:[0-9a-f]{{2}}/[0-9a-f]{{38}}|pack/pack-{OBJECT_ID}\.(?:pack|idx))"
# What a checkpoint store holds beside its objects. Never git's settings, which can name programs to run.
NOTES = {"baseline": OBJECT_ID, "changed": r"\d{1,9}"}
_FILE = re.compile(rf"attachments/{PART}/{PART}|checkpoints/{PART}/(?:{OBJECT}|{'|'.join(NOTES)})")


class Manifest(msgspec.Struct):
    format: int
    kandev: str
    created_at: datetime
    home: str
    # Of the zip file, without this one.
    members: int


class _Format(msgspec.Struct):
    format: int


class Damaged(Invalid):
    def __init__(self, cause: object):
        first_line = excerpt(str(cause).partition("\n")[0])
        super().__init__(_("This backup is damaged (%(cause)s), so nothing was restored.", cause=first_line))


def newer() -> Invalid:
    return Invalid(_("A newer Kandev made this backup. Upgrade Kandev to restore it."))


def foreign() -> Invalid:
    return Invalid(_("This is not a whole backup of Kandev. Name a file that `kandev backup` wrote."))


def is_backup(file: Path) -> bool:
    """Or an empty file, as `mktemp` makes."""
    if not file.is_file():
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return file.stat().st_size == 0


def unpack(file: Path, folder: Path) -> Manifest:
    """Writes only below the folder, and only plain files."""
    if not zipfile.is_zipfile(file):
        raise foreign()
    try:
        with explained(), zipfile.ZipFile(file) as archive:
            manifest = _manifest(archive)
            members = [each for each in archive.infolist() if each.filename != MANIFEST and not each.is_dir()]
            _check(members, manifest, folder)
            for member in members:
                _extract(archive, member, folder / member.filename)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        msgspec.MsgspecError,
    ) as error:
        raise Damaged(error) from error
    return manifest


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise foreign()
    _require_plain(archive.getinfo(MANIFEST))
    with archive.open(MANIFEST) as member:
        text = member.read(64 * KIB)
    if msgspec.json.decode(text, type=_Format).format > FORMAT:
        raise newer()
    return msgspec.json.decode(text, type=Manifest)


def _check(members: list[zipfile.ZipInfo], manifest: Manifest, folder: Path) -> None:
    for member in members:
        _require_plain(member)
        if member.filename != DATABASE and not _FILE.fullmatch(member.filename):
            raise Damaged(member.filename)
    if len(members) != manifest.members or DATABASE not in (member.filename for member in members):
        raise foreign()
    size, free = sum(member.file_size for member in members), shutil.disk_usage(folder).free
    if size > free:
        raise Unavailable(
            _(
                "This backup needs %(size)s, and the disk has %(free)s left. Free some space first.",
                size=readable_size(size),
                free=readable_size(free),
            )
        )


def _require_plain(member: zipfile.ZipInfo) -> None:
    """With the other methods, zipfile does not bound the memory that one read takes."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Damaged(member.filename)


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as source, path.open("xb") as target:
        shutil.copyfileobj(source, target)
    shape = NOTES.get(path.name) if member.filename.startswith("checkpoints/") else None
    if shape and (member.file_size > KIB or not re.fullmatch(shape, path.read_text())):
        raise Damaged(member.filename)
