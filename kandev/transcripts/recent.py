"""The latest conversations in the agents' own folders. Nothing looks there until the user asks."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from kandev.core.errors import KandevError, NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import fingerprint
from kandev.transcripts import opencode_database, reading
from kandev.transcripts.transcript import Transcript

LISTED = 20
_GLANCE_RECORDS = 200


class Recent(msgspec.Struct):
    # Not a path, so that a request can name nothing but what the agents recorded.
    id: str
    agent: str
    title: str
    folder: str
    changed_at: datetime


@dataclass(frozen=True)
class _Found:
    id: str
    changed: float
    read: Callable[[], Transcript]
    # Reads enough for a title.
    glance: Callable[[], Transcript]


def conversations() -> list[Recent]:
    return list(islice(_described(), LISTED))


def read(recent_id: str) -> Transcript:
    for found in _everything():
        if found.id == recent_id:
            return found.read()
    raise NotFound(_("That conversation is no longer on this machine. List the recent ones again."))


def _described() -> Iterator[Recent]:
    # A rewind in Codex leaves an older file of the same conversation behind.
    seen = set()
    for found in sorted(_everything(), key=lambda found: -found.changed):
        with suppress(KandevError, OSError):
            start, changed = found.glance(), datetime.fromtimestamp(found.changed, UTC)
            if start.key() not in seen:
                seen.add(start.key())
                yield Recent(found.id, start.agent, start.heading(), start.folder, changed)


def _everything() -> Iterator[_Found]:
    for path in _files():
        with suppress(OSError):
            whole = partial(reading.read_file, path)
            glance = partial(whole, _GLANCE_RECORDS)
            yield _Found(fingerprint(os.fsencode(path))[:16], path.stat().st_mtime, whole, glance)
    database = _folder("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db"
    for session_id, changed in opencode_database.sessions(database):
        export = partial(opencode_database.read, database, session_id)
        yield _Found(session_id, changed, export, partial(export, at_most=2))


def _files() -> Iterator[Path]:
    of_claude = _folder("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*/*.jsonl")
    yield from (path for path in of_claude if not path.name.startswith("agent-"))
    yield from _folder("CODEX_HOME", ".codex").glob("sessions/**/rollout-*.jsonl")
    yield from _folder("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/chats/session-*.json*")


def _folder(variable: str, in_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / in_home).expanduser().absolute()
