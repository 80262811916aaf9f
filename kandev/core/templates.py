"""Keeps templates compiled between starts, because compiling them takes longer than the rest of a page."""

from contextlib import suppress
from pathlib import Path

from jinja2.bccache import Bucket, FileSystemBytecodeCache

from kandev import __version__


class CompiledTemplates(FileSystemBytecodeCache):
    def __init__(self, folder: Path):
        super().__init__(str(folder), f"template-{__version__}-%s")

    def dump_bytecode(self, bucket: Bucket) -> None:
        """Pages are also shown when the disk is full."""
        with suppress(OSError):
            super().dump_bytecode(bucket)
