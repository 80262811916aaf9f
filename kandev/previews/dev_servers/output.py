"""The end of a program's output."""

import asyncio

from kandev.core.schemas import KIB
from kandev.core.terminals import as_shown

KEPT_BYTES = 16 * KIB


class Output:
    def __init__(self) -> None:
        self._tail = b""

    async def read(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(64 * KIB):
            self._tail = (self._tail + chunk)[-KEPT_BYTES:]

    @property
    def text(self) -> str:
        return as_shown(self._tail)
