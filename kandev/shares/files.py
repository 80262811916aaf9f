"""The three files of a share. The page and the README derive from snapshot.json alone, without an app."""

import io
import re
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from msgspec.json import decode, encode

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.languages import speaking
from kandev.shares import page, readme
from kandev.shares.snapshot import Snapshot

_NAMES = SNAPSHOT, PAGE, README = "snapshot.json", "share.html", "README.md"
_BUFFER_BYTES = 2**18
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# Each of those holds one of these in UTF-8, which are far quicker to look for.
_CONTROL_BYTES = bytes({*range(32), 0x7F, 0xC2} - set(b"\t\n\r"))


def render(document: bytes) -> dict[str, bytes]:
    snapshot = decode(document, type=Snapshot)
    return {SNAPSHOT: document, PAGE: content(snapshot, PAGE), README: content(snapshot, README)}


def content(snapshot: Snapshot, name: str) -> bytes:
    """Of the page or the README."""
    file = io.BytesIO()
    _write_for_readers(snapshot, name, file)
    return file.getvalue()


def _write_for_readers(snapshot: Snapshot, name: str, file: IO[bytes]) -> None:
    """Piece by piece, because one emoji makes a whole string take four bytes a character."""
    with speaking(lambda: snapshot.language):
        file.writelines(map(_as_text, (page if name == PAGE else readme).pieces(snapshot)))


def _as_text(piece: str) -> bytes:
    """A control character becomes its picture, such as ␛, so that printing a file drives no terminal."""
    data = piece.encode()
    if len(data.translate(None, _CONTROL_BYTES)) == len(data):
        return data
    return _CONTROL.sub(
        lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", piece
    ).encode()


def _drained_as_json(snapshot: Snapshot) -> Iterator[bytes]:
    """Encoding leaves a UTF-8 copy attached to each string, so a message is let go once it is written."""
    messages, snapshot.messages = deque(snapshot.messages), []
    start, opening, end = encode(snapshot).partition(b'"messages":[')
    yield start + opening
    while messages:
        yield encode(messages.popleft()) + (b"," if messages else b"")
    yield end


def zipped(files: Mapping[str, bytes]) -> bytes:
    import zipfile

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in files.items():
            writer.writestr(name, data)
    return archive.getvalue()


def write(snapshot: Snapshot, folder: Path) -> list[Path]:
    """Takes the messages out of the snapshot."""
    # A project's own README.md must survive `--out .`
    if (folder / README).exists() and not (folder / SNAPSHOT).exists():
        raise Invalid(_("%(folder)s has a README.md of its own. Choose another folder.", folder=folder))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / SNAPSHOT).open("wb", _BUFFER_BYTES) as document:
            for name in (PAGE, README):
                with (folder / name).open("wb", _BUFFER_BYTES) as file:
                    _write_for_readers(snapshot, name, file)
            document.writelines(_drained_as_json(snapshot))
    except OSError as error:
        raise Invalid(
            _(
                "Cannot write to %(folder)s (%(cause)s). Choose another folder.",
                folder=folder,
                cause=error.strerror,
            )
        ) from error
    return [folder / name for name in _NAMES]
