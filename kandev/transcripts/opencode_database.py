"""OpenCode keeps its sessions in SQLite. This reads one as `opencode export` would write it."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.transcripts import reading
from kandev.transcripts.readers import opencode
from kandev.transcripts.records import Record, decoded
from kandev.transcripts.transcript import Transcript

_MESSAGES = "FROM message WHERE session_id = ? ORDER BY time_created, id LIMIT ?"


def sessions(database: Path) -> list[tuple[str, float]]:
    """Each one's id, and when it last changed. Subagents' sessions have a parent."""
    try:
        return _rows(database, "SELECT id, time_updated / 1000.0 FROM session WHERE parent_id IS NULL")
    except Invalid:
        return []


def read(database: Path, session_id: str, at_most: int = -1) -> Transcript:
    query = "SELECT title, directory, revert FROM session WHERE id = ?"
    title, directory, revert = next(iter(_rows(database, query, session_id)), ("", "", ""))
    info = {"id": session_id, "title": title, "directory": directory, "revert": decoded(revert or "")}
    records = [{"info": info}, *_messages(database, session_id, at_most)]
    return reading.with_messages(opencode.read(records), session_id)


def _messages(database: Path, *selection: object) -> list[Record]:
    parts = defaultdict(list)
    query = f"SELECT message_id, id, data FROM part WHERE message_id IN (SELECT id {_MESSAGES}) ORDER BY id"
    for message_id, part_id, data in _rows(database, query, *selection):
        parts[message_id].append(decoded(data) | {"id": part_id})
    return [
        {"info": decoded(data) | {"id": message_id}, "parts": parts[message_id]}
        for message_id, data in _rows(database, f"SELECT id, data {_MESSAGES}", *selection)
    ]


def _rows(database: Path, query: str, *values: object) -> list[Any]:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise Invalid(
            _(
                "Cannot read OpenCode’s database (%(cause)s). Import the output of `opencode export`.",
                cause=error,
            )
        ) from error
