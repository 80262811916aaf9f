"""Keeps a running agent's model and mode in step with the session's choices."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from kandev.agents import choices
from kandev.core.runtime import Runtime

if TYPE_CHECKING:
    from kandev.agents.connection import Connection

ANSWER_SECONDS = 60


async def steer(
    runtime: Runtime, ids: tuple[str, str], connection: "Connection", changed: asyncio.Event
) -> None:
    """Runs beside the turn, because an agent may hold its answer back until the turn is over."""
    while True:
        await changed.wait()
        changed.clear()
        wanted = await runtime.insist(choices.reconcile, *ids, connection.client.offer.take_report())
        # One at a time, and the model first: it can decide which modes there are.
        if name := next((name for name in ("model", "mode") if name in wanted), None):
            if not await _choose(connection, name, wanted[name]):
                await runtime.insist(choices.reject, *ids, name, wanted[name])
            changed.set()


async def _choose(connection: "Connection", name: str, value: str) -> bool:
    with suppress(TimeoutError):
        patience = None if connection.client.asking else ANSWER_SECONDS
        async with asyncio.timeout(patience):
            return await connection.choose(name, value)
    return False
