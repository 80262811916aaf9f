"""Runs git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from flask_babel import gettext as _

from kandev.core.errors import Conflict
from kandev.core.processes import inherited_environment


def git(
    folder: str | Path, *arguments: str, environment: Mapping[str, str] = {}, stdin: bytes = b""
) -> bytes:
    """Returns its output. Put `--` before any argument that a user named."""
    command = ["git", "-C", os.fspath(folder), "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env={**inherited_environment(), **environment}
        )
    except FileNotFoundError as error:
        raise Conflict(_("This needs git, which is not installed.")) from error
    if done.returncode:
        cause = (done.stderr or done.stdout).decode(errors="replace").strip()[-1000:]
        raise Conflict(_("git failed: %(cause)s", cause=cause))
    return done.stdout
