"""The end of what an agent's program wrote beside the protocol."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kandev.core.schemas import KIB, MIB
from kandev.core.settings import settings
from kandev.core.terminals import as_shown

MAX_LOG_BYTES = MIB
_TAIL_BYTES = 1500
_READ_BYTES, _READ_PAUSE_SECONDS = 128 * KIB, 0.01


def log_path(session_id: str) -> Path:
    return settings().home / "logs" / f"{session_id}.log"


def begin_log(session_id: str) -> None:
    """Only under the task's lock, so that no file appears after its session was deleted."""
    log_path(session_id).parent.mkdir(exist_ok=True)
    log_path(session_id).write_bytes(b"")


class Log:
    def __init__(self, session_id: str):
        self._path = log_path(session_id)
        self._file: BinaryIO | None = None
        self._tail = b""

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self._path.open("r+b", buffering=0) as self._file:
            yield

    def write(self, data: bytes) -> None:
        """A full file begins again. A full disk must not stop the agent."""
        earlier, self._tail = self._tail, (self._tail + data)[-_TAIL_BYTES:]
        if self._file is None or self._file.closed:
            return
        with suppress(OSError):
            if self._file.tell() + len(data) > MAX_LOG_BYTES:
                self._file.truncate(self._file.seek(0))
                data = (earlier + data)[-MAX_LOG_BYTES:]
            self._file.write(data)

    async def drain(self, errors: asyncio.StreamReader) -> None:
        while data := await errors.read(_READ_BYTES):
            self.write(data)
            await asyncio.sleep(_READ_PAUSE_SECONDS)

    def tail(self) -> str:
        return as_shown(self._tail)
