"""Recognises a transcript by its content, and hands it to its reader."""

import io
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import IO

from kandev.core.errors import Invalid, LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, require_size
from kandev.transcripts import rollouts
from kandev.transcripts.readers import claude, codex, gemini, opencode, snapshots
from kandev.transcripts.records import Record, records_in
from kandev.transcripts.transcript import Transcript

MAX_BYTES = 256 * MIB
MAX_RECORDS = 1_000_000
# A transcript shows what it is among its first records.
_RECOGNISED_WITHIN = 1_000
_READERS = (snapshots, opencode, gemini, codex, claude)


def read_file(path: Path, at_most: int | None = None) -> Transcript:
    """`at_most` is the number of records to read."""
    try:
        with closing(rollouts.with_history(path, _records_of)) as records:
            return with_messages(_recognised(islice(records, at_most), path.name), path.name)
    except OSError as error:
        raise Invalid(
            _("Cannot read %(path)s (%(cause)s). Name a transcript file.", path=path, cause=error.strerror)
        ) from error


def read(stream: IO[bytes], name: str) -> Transcript:
    return with_messages(_recognised(_records(stream), name), name)


def _records_of(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        # A pipe cannot be measured or read twice.
        yield from _records(file if file.seekable() else io.BytesIO(file.read(MAX_BYTES + 1)))


def _records(stream: IO[bytes]) -> Iterator[Record]:
    require_size(stream.seek(0, io.SEEK_END), MAX_BYTES, _("The transcript"))
    stream.seek(0)
    return records_in(stream)


def _recognised(records: Iterator[Record], name: str) -> Transcript:
    for unknown, record in enumerate(islice(records, _RECOGNISED_WITHIN)):
        for reader in _READERS:
            if reader.recognises(record):
                transcript: Transcript = reader.read(chain([record], islice(records, MAX_RECORDS)))
                if next(records, None) is not None:
                    raise LimitExceeded(_("The transcript has over %(limit)d records.", limit=MAX_RECORDS))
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
