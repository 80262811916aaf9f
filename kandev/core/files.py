"""Writes a file whole or not at all, and locks files and folders."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty draft that only its owner may read. It takes the path's place if the block ends well."""
    draft = path.with_name(f".kandev-{os.urandom(4).hex()}.part")
    draft.touch(0o600, exist_ok=False)
    try:
        yield draft
        sync(draft)
        draft.replace(path)
        sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locking(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    """A file or folder that exists, which needs no space on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    try:
        with locking(path, fcntl.LOCK_SH | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True
