"""Runs git for checkpoints, within a deadline."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from kandev.core.errors import LimitExceeded
from kandev.core.git import git
from kandev.core.languages import gettext as _

SECONDS = 60


def run(
    folder: Path,
    *arguments: str,
    environment: Mapping[str, str] = {},
    stdin: bytes = b"",
    seconds: float = SECONDS,
) -> bytes:
    # A file system monitor is a program that the repository's own settings would start.
    options = ("--literal-pathspecs", "-c", "core.fsmonitor=")
    try:
        return git(folder, *options, *arguments, environment=environment, stdin=stdin, seconds=seconds)
    except subprocess.TimeoutExpired as error:
        raise too_slow() from error


def too_slow() -> LimitExceeded:
    return LimitExceeded(
        _("The folder takes too long to read. List its largest generated folders in .gitignore.")
    )


def split(output: bytes) -> list[str]:
    """Names keep their bytes, whatever their encoding."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(names: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))
