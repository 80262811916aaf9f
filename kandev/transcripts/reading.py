"""Recognises a transcript by its content, and hands it to its reader."""

import io
from itertools import chain
from pathlib import Path
from typing import IO

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, require_size
from kandev.transcripts.readers import claude, codex, gemini, opencode, snapshots
from kandev.transcripts.records import records_in
from kandev.transcripts.transcript import Transcript

MAX_BYTES = 256 * MIB
_READERS = (snapshots, opencode, gemini, codex, claude)


def read_file(path: Path) -> Transcript:
    try:
        with path.open("rb") as file:
            # A pipe cannot be measured or read twice.
            return read(file if file.seekable() else io.BytesIO(file.read(MAX_BYTES + 1)), path.name)
    except OSError as error:
        raise Invalid(
            _("Cannot read %(path)s (%(cause)s). Name a transcript file.", path=path, cause=error.strerror)
        ) from error


def read(stream: IO[bytes], name: str) -> Transcript:
    require_size(stream.seek(0, io.SEEK_END), MAX_BYTES, _("The transcript"))
    stream.seek(0)
    return with_messages(_recognised(stream, name), name)


def _recognised(stream: IO[bytes], name: str) -> Transcript:
    records = records_in(stream)
    for unknown, record in enumerate(records):
        for reader in _READERS:
            if reader.recognises(record):
                transcript: Transcript = reader.read(chain([record], records))
                transcript.skipped += unknown
                return transcript
    raise Invalid(
        _(
            "“%(name)s” is not a transcript, or is damaged. Choose a session file of Claude Code, Codex or "
            "Gemini CLI, the output of `opencode export`, or Kandev’s snapshot.json, as JSON in UTF-8.",
            name=name,
        )
    )


def with_messages(transcript: Transcript, name: str) -> Transcript:
    if not transcript.entries:
        raise Invalid(_("“%(name)s” holds no messages. Choose another conversation.", name=name))
    return transcript
