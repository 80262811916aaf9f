"""Runs git for checkpoints: within a deadline, and never steered by the variables of a surrounding git."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from flask_babel import gettext as _

from kandev.core.errors import Conflict, LimitExceeded
from kandev.core.processes import inherited_environment

SECONDS = 60


def run(
    folder: Path,
    *arguments: str,
    environment: Mapping[str, str] = {},
    stdin: bytes = b"",
    seconds: float = SECONDS,
) -> bytes:
    # A file system monitor is a program that the repository's own settings would start.
    command = ["git", "-C", os.fspath(folder), "--literal-pathspecs", "-c", "core.fsmonitor=", *arguments]
    inherited = {name: value for name, value in inherited_environment().items() if name[:4] != "GIT_"}
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env={**inherited, **environment}, timeout=seconds
        )
    except FileNotFoundError as error:
        raise Conflict(_("This needs git, which is not installed.")) from error
    except subprocess.TimeoutExpired as error:
        raise too_slow() from error
    if done.returncode:
        raise Conflict(_("git failed: %(cause)s", cause=done.stderr.decode(errors="replace").strip()[-1000:]))
    return done.stdout


def too_slow() -> LimitExceeded:
    return LimitExceeded(
        _("The folder takes too long to read. List its largest generated folders in .gitignore.")
    )


def split(output: bytes) -> list[str]:
    """Names keep their bytes, whatever their encoding."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(names: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))
