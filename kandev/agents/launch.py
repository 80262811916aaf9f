"""Starts an agent's program, connected."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from kandev.agents.agent import Agent
from kandev.agents.logs import Log
from kandev.agents.wire import Wire
from kandev.core.processes import child_process

if TYPE_CHECKING:
    from kandev.agents.connection import Connection

# For the last words of a program that has exited.
_GRACE_SECONDS = 1


@asynccontextmanager
async def launched(
    agent: Agent, folder: str, log: Log, wake: asyncio.Event, steer: asyncio.Event
) -> AsyncIterator[tuple["Connection", asyncio.Task[None]]]:
    """The connection, and a task that ends with it."""
    async with _running(agent, folder, log) as process:
        wire = Wire(process, log.write)
        sdk = await asyncio.to_thread(importlib.import_module, "kandev.agents.connection")
        async with aclosing(sdk.Connection(wire, wake, steer)) as connection:
            exited = asyncio.create_task(_close_after_exit(process, wire, connection))
            exited.add_done_callback(lambda _task: wake.set())
            try:
                yield connection, exited
            except ConnectionError as error:
                raise wire.fault or error from None
            finally:
                exited.cancel()


@asynccontextmanager
async def _running(agent: Agent, folder: str, log: Log) -> AsyncIterator[asyncio.subprocess.Process]:
    command = [agent.program or agent.command[0], *agent.command[1:]]
    child = child_process(command, folder=folder, environment=agent.env, stderr=asyncio.subprocess.PIPE)
    draining = None
    with log.opened():
        try:
            async with child as process:
                assert process.stderr
                draining = asyncio.create_task(log.drain(process.stderr))
                yield process
        finally:
            if draining:
                await asyncio.wait([draining], timeout=_GRACE_SECONDS)
                draining.cancel()


async def _close_after_exit(
    process: asyncio.subprocess.Process, wire: Wire, connection: "Connection"
) -> None:
    """A descendant that inherited the program's output would keep every request hanging."""
    while not wire.ended.is_set():
        had_exited = process.returncode is not None
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                await wire.ended.wait()
        # An agent that was made to wait has words unread.
        if had_exited and wire.flowing.is_set():
            break
    await connection.aclose()
