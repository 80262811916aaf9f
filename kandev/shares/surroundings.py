"""Finds the values that are secret on this machine, whatever they look like."""

import json
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kandev.conversations.shapes import Origin
from kandev.redaction import is_env_file, secrets_in_env, secrets_in_environment
from kandev.shares.inputs import Surroundings

# Nearest first, so that a huge workspace costs a bounded time and loses only its deepest folders.
MAX_FOLDERS = 3_000
MAX_ENV_FILE_BYTES = 2**20
_FOREIGN_FOLDERS = {".git", "node_modules", "site-packages", "__pycache__", ".venv", ".cache", ".next"}


def survey(
    origin: Origin, environments: Iterable[Mapping[str, str]] = (), credentials: Iterable[str] = ()
) -> Surroundings:
    """This process's environment always counts, because agents inherit it."""
    readable = origin.local and Path(origin.folder).is_absolute()
    secrets = set(credentials).union(
        *map(_secrets_in_file, _env_texts(origin.folder) if readable else ()),
        *(_secrets_in_variables(tuple(each.items())) for each in (os.environ, *environments)),
    )
    return Surroundings(_roots(origin), origin.home or str(Path.home()), frozenset(secrets))


def _roots(origin: Origin) -> list[str]:
    """Claude Code names its own folders after the project's path, user name and all."""
    return [origin.folder, re.sub(r"[^A-Za-z0-9]", "-", origin.folder)] if origin.home else [origin.folder]


# Keyed by content: every preview reads the files again, and only parsing them is spared.
_secrets_in_file = lru_cache(maxsize=64)(secrets_in_env)


@lru_cache(maxsize=16)
def _secrets_in_variables(variables: tuple[tuple[str, str], ...]) -> set[str]:
    return secrets_in_environment(dict(variables))


def _env_texts(workspace: str) -> Iterator[str]:
    for path in _env_files(workspace):
        # What Kandev may not read, its agents could not read either.
        with suppress(OSError), path.open("rb") as file:
            data = file.read(MAX_ENV_FILE_BYTES)
            yield data.decode(json.detect_encoding(data), "replace")


def _env_files(workspace: str) -> Iterator[Path]:
    folders = deque([workspace])
    for _visited in range(MAX_FOLDERS):
        if not folders:
            return
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _FOREIGN_FOLDERS:
                        folders.append(entry.path)
                elif "env" in entry.name.lower() and is_env_file(entry.name) and entry.is_file():
                    yield Path(entry.path)
