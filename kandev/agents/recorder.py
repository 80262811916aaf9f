"""Writes one turn into the transcript, at a cost per second that does not grow with what the agent writes."""

import threading
import time
from collections import deque
from dataclasses import dataclass

import msgspec

from kandev.agents import limits, turns
from kandev.agents.lines import Line, Lines, Update
from kandev.conversations import messages, streams
from kandev.conversations.models import Kind, Message, Role, Session, State
from kandev.conversations.sessions import changing_session, set_state
from kandev.conversations.shapes import ToolCall
from kandev.conversations.streams import Stream

# A row is rewritten whole, so one that is still growing waits: the longer, the larger it is.
_REWRITE_SECONDS = 0.5
_REWRITTEN_BYTES_PER_SECOND = 100_000


@dataclass(frozen=True)
class _Row:
    position: int
    size: int
    rewritable_at: float


class Recorder:
    """After a fault of the database, the same call can be made again, and nothing is lost."""

    def __init__(self, task_id: str, session_id: str):
        self._task_id, self._session_id = task_id, session_id
        self.updates: deque[Update] = deque()
        self._lines = Lines()
        self._rows: dict[str, _Row] = {}
        self._size = 0
        self._stream: Stream | None = None
        self._activity: str | None = None
        # A cancelled turn writes its last batch while the thread of the one before may still run.
        self._lock = threading.Lock()

    def record(self, silence: str | None = None) -> float | None:
        """Returns the seconds after which the rows that it held back are due."""
        with self._lock:
            self._apply_updates()
            self._announce_text()
            if (activity := silence or self._lines.retrying) != self._activity:
                turns.show_activity(self._task_id, self._session_id, activity)
                self._activity = activity
            self._store([line for line in self._lines.changed.values() if not self._pause(line)])
            limits.require_small_turn(self._size)
            if self._stream is None:
                self._announce_text()
            return min(map(self._pause, self._lines.changed.values()), default=None)

    def finish(self) -> None:
        with self._lock:
            try:
                self._apply_updates()
            finally:
                self._lines.end()
                self._announce_text()
                self._store(list(self._lines.changed.values()))

    def _apply_updates(self) -> None:
        try:
            while self.updates:
                self._lines.apply(self.updates.popleft())
        except limits.Misbehaved:
            self.updates.clear()
            raise

    def _announce_text(self) -> None:
        line, stream = self._lines.open_text, self._stream
        if stream and not (line and line.id == stream.message_id):
            stream.ended, self._stream = True, None
            streams.announce(self._session_id, stream)
        if line and line.id in self._rows:
            self._stream = self._stream or Stream(line.id, self._rows[line.id].position, line.chunks)
            streams.announce(self._session_id, self._stream)

    def _pause(self, line: Line) -> float:
        growing = line is self._lines.open_text or (
            isinstance(line.shape, ToolCall) and line.shape.is_running
        )
        row = self._rows.get(line.id)
        return max(0, row.rewritable_at - time.monotonic()) if growing and row else 0

    def _store(self, lines: list[Line]) -> None:
        if not lines:
            return
        with changing_session(self._task_id, self._session_id) as session:
            written = _write(session, lines)
        for line, message in zip(lines, written, strict=True):
            assert message.position
            size = len(msgspec.json.encode([message.content, message.data]))
            self._size += size - (self._rows[line.id].size if line.id in self._rows else 0)
            pause = _REWRITE_SECONDS + size / _REWRITTEN_BYTES_PER_SECOND
            self._rows[line.id] = _Row(message.position, size, time.monotonic() + pause)
            del self._lines.changed[line.id]


def _write(session: Session, lines: list[Line]) -> list[Message]:
    # The database says which are stored, because a commit can succeed although its answer is lost.
    stored = messages.by_id(session, [line.id for line in lines])
    rows = [stored.get(line.id) or Message(id=line.id, role=Role.ASSISTANT, type=line.kind) for line in lines]
    for line, row in zip(lines, rows, strict=True):
        if line.kind == Kind.PERMISSION_REQUEST:
            if line.id in stored:
                continue
            set_state(session, State.WAITING_FOR_INPUT)
        row.content = line.shape.title if isinstance(line.shape, ToolCall) else "".join(line.chunks)
        row.data = line.shape.stored() if line.shape else None
    if new := [row for row in rows if row.id not in stored]:
        messages.append(session, *new)
    if stored:
        messages.touch(session, *stored.values())
    return rows
