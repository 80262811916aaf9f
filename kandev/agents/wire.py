"""JSON lines to and from an agent's program. The SDK's own transport sets no bounds."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from kandev.agents import limits
from kandev.core.languages import gettext as _

READ_SECONDS = 60
# A pause after so many lines leaves the interpreter to others, whatever an agent writes.
_BURST_LINES, _PAUSE_SECONDS = 100, 0.01


class Wire:
    def __init__(self, process: asyncio.subprocess.Process, log: Callable[[bytes], object]):
        assert process.stdin
        assert process.stdout
        self._input, self._output, self._log = process.stdin, process.stdout, log
        self._lines = self._unreadable = self._open_requests = 0
        # Clear it to make the agent wait.
        self.flowing = asyncio.Event()
        self.flowing.set()
        self.ended = asyncio.Event()
        # Why it ended, if not by the agent's exit.
        self.fault: limits.Misbehaved | None = None

    async def send(self, message: dict[str, Any]) -> None:
        self._input.write(json.dumps(message).encode() + b"\n")
        try:
            async with asyncio.timeout(READ_SECONDS):
                await self._input.drain()
        except TimeoutError:
            self.fault = limits.Misbehaved(_("The agent stopped reading its input."))
            raise ConnectionError from None
        self._open_requests -= "method" not in message

    async def receive(self) -> dict[str, Any] | None:
        try:
            while line := await self._next_line():
                if message := _parsed(line):
                    self._unreadable = 0
                    self._open_requests += "method" in message and "id" in message
                    limits.require_few_requests(self._open_requests)
                    return message
                self._skip(line)
        except limits.Misbehaved as fault:
            self.fault = fault
        self.ended.set()
        return None

    async def close(self) -> None:
        """The pipes end with the program."""

    async def _next_line(self) -> bytes:
        self._lines += 1
        # Even with no pause, so that the message before is handled before this one is read.
        await asyncio.sleep(0 if self._lines % _BURST_LINES else _PAUSE_SECONDS)
        await self.flowing.wait()
        line = bytearray()
        while True:
            try:
                return bytes(line + await self._output.readuntil())
            except asyncio.IncompleteReadError as end:
                return bytes(line + end.partial)
            except asyncio.LimitOverrunError as overrun:
                line += await self._output.readexactly(overrun.consumed)
                limits.require_short_line(len(line))

    def _skip(self, line: bytes) -> None:
        """Programs print banners and warnings among their messages."""
        self._log(line)
        self._unreadable += 1
        if self._unreadable > limits.MAX_UNREADABLE_LINES:
            raise limits.not_acp()


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        message: dict[str, Any] = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    match message:
        case {"method": str()} | {"id": _, "result": _} | {"id": _, "error": dict()}:
            return message
        case {"id": request_id, "error": error}:
            return {"id": request_id, "error": {"message": str(error)}}
        # JavaScript leaves out a result that is undefined.
        case {"jsonrpc": _, "id": request_id}:
            return {"id": request_id, "result": None}
    return None
