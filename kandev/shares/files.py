"""The three files of a share. The page and the README derive from snapshot.json alone, without an app."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.shares import page, readme
from kandev.shares.snapshot import Snapshot

SNAPSHOT, PAGE, README = "snapshot.json", "share.html", "README.md"


def render(document: bytes) -> dict[str, bytes]:
    snapshot = msgspec.json.decode(document, type=Snapshot)
    return {
        SNAPSHOT: document,
        PAGE: page.render(snapshot),
        README: readme.render(snapshot).encode(),
    }


def zipped(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def write(files: Mapping[str, bytes], folder: Path) -> list[Path]:
    # A project's own README.md must survive `--out .`
    if (folder / README).exists() and not (folder / SNAPSHOT).exists():
        raise Invalid(_("%(folder)s has a README.md of its own. Choose another folder.", folder=folder))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise Invalid(
            _(
                "Cannot write to %(folder)s (%(cause)s). Choose another folder.",
                folder=folder,
                cause=error.strerror,
            )
        ) from error
    return [folder / name for name in files]
