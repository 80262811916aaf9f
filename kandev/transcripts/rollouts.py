"""After a rewind or a fork, Codex starts a new file that only points to the history in the old one."""

import re
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path

from kandev.transcripts.records import Record, record_at, text_at

_MAX_FILES = 200
_FOLDERS = ("sessions", "archived_sessions")

Reading = Callable[[Path], Iterator[Record]]


def with_history(
    path: Path, records_of: Reading, later: tuple[Path, ...] = ()
) -> Generator[Record, None, None]:
    """The header, then the earlier files' records, then its own. Any other file's records pass unchanged."""
    records = records_of(path)
    for header in islice(records, 1):
        base = record_at(header, "payload", "history_base")
        seen = (*later, path.resolve())
        earlier = _find(text_at(base, "thread_id"), seen) if len(seen) < _MAX_FILES else None
        end = base.get("end_ordinal_exclusive")
        if earlier and isinstance(end, int):
            # The reader counts a history that is still pointed to as skipped.
            base.clear()
            yield header
            history = with_history(earlier, records_of, seen)
            yield from takewhile(partial(_is_before, end), history)
        else:
            yield header
    yield from records


def _is_before(end: int, record: Record) -> bool:
    """The headers of a chain of files come first, whatever their own numbers."""
    ordinal = record.get("ordinal")
    return not isinstance(ordinal, int) or ordinal < end or record.get("type") == "session_meta"


def _find(rollout_id: str, seen: tuple[Path, ...]) -> Path | None:
    """Beside the file that was seen last, or anywhere in the Codex home that it lies in."""
    if not re.fullmatch(r"[0-9a-f-]{36}", rollout_id):
        return None
    name, path = f"rollout-*{rollout_id}.jsonl", seen[-1]
    homes = [folder.parent for folder in path.parents if folder.name in _FOLDERS][:1]
    found = chain(
        path.parent.glob(name), *((home / folder).rglob(name) for home in homes for folder in _FOLDERS)
    )
    return next((each for each in found if each.resolve() not in seen and each.is_file()), None)
