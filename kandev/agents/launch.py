"""Starts an agent's program, connected."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from kandev.agents import failures
from kandev.agents.agent import Agent
from kandev.core.processes import child_process

if TYPE_CHECKING:
    from kandev.agents.connection import Connection


@asynccontextmanager
async def launched(
    agent: Agent, folder: str, session_id: str, wake: asyncio.Event, steer: asyncio.Event
) -> AsyncIterator[tuple["Connection", asyncio.Task[None]]]:
    """The connection, and a task that ends with the program."""
    log_path = failures.log_path(session_id)
    log_path.parent.mkdir(exist_ok=True)
    command = [agent.program or agent.command[0], *agent.command[1:]]
    # A file, because an undrained pipe would hang the agent.
    with log_path.open("wb") as stderr:
        async with child_process(command, folder=folder, environment=agent.env, stderr=stderr) as process:
            sdk = await asyncio.to_thread(importlib.import_module, "kandev.agents.connection")
            async with aclosing(sdk.Connection(process, wake, steer)) as connection:
                exited = asyncio.create_task(_close_after_exit(process, connection))
                exited.add_done_callback(lambda _task: wake.set())
                try:
                    yield connection, exited
                finally:
                    exited.cancel()


async def _close_after_exit(process: asyncio.subprocess.Process, connection: "Connection") -> None:
    """A descendant that inherited the program's output would keep `wait` and every request hanging."""
    while process.returncode is None:
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await process.wait()
    if process.stdout and not process.stdout.at_eof():
        # Its last words may be unread.
        await asyncio.sleep(1)
        await connection.aclose()
