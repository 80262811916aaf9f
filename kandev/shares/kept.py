"""Keeps previews as files, so that any process can publish the very bytes that the user read."""

import hashlib
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from kandev.core.schemas import MIB
from kandev.core.settings import settings, write_private
from kandev.shares.inputs import Choices
from kandev.shares.report import Report
from kandev.shares.snapshot import Snapshot

LIFETIME_SECONDS = 3600
MAX_PREVIEWS = 100
MAX_TOTAL_BYTES = 200 * MIB


class Preview(msgspec.Struct):
    session_id: str
    choices: Choices
    # The bytes of snapshot.json.
    document: msgspec.Raw
    report: Report

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.document).hexdigest()

    def snapshot(self) -> Snapshot:
        return msgspec.json.decode(self.document, type=Snapshot)


def keep(preview: Preview, inputs: str) -> None:
    """`inputs` is a fingerprint of everything that the preview was built from."""
    _folder().mkdir(exist_ok=True)
    path = _folder() / f"{preview.digest}.{inputs}"
    write_private(path, msgspec.json.encode(preview).decode())
    _sweep(spare=path)


def with_digest(digest: str) -> Preview | None:
    return _load(f"{digest}.*") if re.fullmatch(r"[0-9a-f]{64}", digest) else None


def built_from(inputs: str) -> Preview | None:
    """Starts its hour again."""
    return _load(f"[0-9a-f]*.{inputs}", renew=True)


def forget_all() -> None:
    shutil.rmtree(_folder(), ignore_errors=True)


def _load(pattern: str, *, renew: bool = False) -> Preview | None:
    for path in _folder().glob(pattern):
        # Another process may sweep it, and another release may have written it.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if not _has_expired(path.stat().st_mtime):
                if renew:
                    path.touch(0o600)
                return msgspec.json.decode(path.read_bytes(), type=Preview)
    return None


def _sweep(spare: Path) -> None:
    files = []
    for path in _folder().iterdir():
        with suppress(FileNotFoundError):
            files.append((path.stat(), path))
    total = 0
    for count, (status, path) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime), 1):
        total += status.st_size
        if path != spare and (
            _has_expired(status.st_mtime) or count > MAX_PREVIEWS or total > MAX_TOTAL_BYTES
        ):
            path.unlink(missing_ok=True)


def _has_expired(written: float) -> bool:
    return time.time() - written > LIFETIME_SECONDS


def _folder() -> Path:
    return settings().home / "share-previews"
