"""The end of a program's output, as a terminal would leave it."""

import asyncio
import re

from kandev.core.schemas import KIB, storable

KEPT_BYTES = 16 * KIB
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)")
# A progress bar redraws its line after a carriage return.
_OVERWRITTEN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)


class Output:
    def __init__(self) -> None:
        self._tail = b""

    async def read(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(64 * KIB):
            self._tail = (self._tail + chunk)[-KEPT_BYTES:]

    @property
    def text(self) -> str:
        plain = _ESCAPES.sub("", self._tail.decode(errors="replace"))
        return storable(_OVERWRITTEN.sub("", plain).replace("\r", ""))
