"""Runs git."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.core.processes import inherited_environment

# Kandev may itself be started by git, as from a hook, whose variables would point at another repository.
_STEERING = re.compile(r"GIT_(?!AUTHOR_|COMMITTER_)")


def git(
    folder: str | Path,
    *arguments: str,
    environment: Mapping[str, str] = {},
    stdin: bytes = b"",
    seconds: float | None = None,
) -> bytes:
    """Returns its output. Put `--` before any argument that a user named."""
    inherited = {name: value for name, value in inherited_environment().items() if not _STEERING.match(name)}
    command = ["git", "-C", os.fspath(folder), *arguments]
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env={**inherited, **environment}, timeout=seconds
        )
    except FileNotFoundError as error:
        raise Conflict(_("This needs git, which is not installed.")) from error
    if done.returncode:
        cause = (done.stderr or done.stdout).decode(errors="replace").strip()[-1000:]
        raise Conflict(_("git failed: %(cause)s", cause=cause))
    return done.stdout
