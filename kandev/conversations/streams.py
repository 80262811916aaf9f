"""Text that an agent is still writing, in memory, so that pages need not wait for the database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kandev.conversations.models import Message


@dataclass(eq=False)
class Stream:
    """It belongs to a stored message, whose row catches up from time to time and at the end."""

    message_id: str
    position: int
    # They only grow, so a reader asks for those after the ones that it has.
    chunks: list[str]
    # Set before the row is written for the last time.
    ended: bool = False

    def is_stored_in(self, row: Message) -> bool:
        return self.ended and len(row.content) == sum(map(len, self.chunks))


_streams: dict[str, Stream] = {}
_readers: set[tuple[str, Callable[[], object]]] = set()


def current(session_id: str) -> Stream | None:
    return _streams.get(session_id)


def announce(session_id: str, stream: Stream) -> None:
    """The stream has begun, grown or ended."""
    if stream.ended:
        _streams.pop(session_id, None)
    else:
        _streams[session_id] = stream
    for followed, wake in _readers.copy():
        if followed == session_id:
            wake()


@contextmanager
def watch(wake: Callable[[], object], session_id: str) -> Iterator[None]:
    """`wake` runs in the writer's thread, so it only signals."""
    _readers.add((session_id, wake))
    try:
        yield
    finally:
        _readers.discard((session_id, wake))
