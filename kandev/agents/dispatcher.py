"""Gives each session that has work a runner."""

import asyncio
import logging
from contextlib import suppress

from kandev.agents import turns
from kandev.agents.runner import Runner
from kandev.core.changes import Topic
from kandev.core.errors import KandevError
from kandev.core.runtime import Runtime

log = logging.getLogger(__name__)


async def dispatch(runtime: Runtime) -> None:
    await runtime.insist(turns.recover)
    runners: dict[tuple[str, str], tuple[Runner, asyncio.Task[None]]] = {}
    try:
        with runtime.watch(Topic.SESSIONS) as changed:
            while True:
                await changed.wait()
                changed.clear()
                # Before the query, whose answer would be stale for a runner that ends during it.
                for ids in [ids for ids, (_runner, task) in runners.items() if task.done()]:
                    if error := runners.pop(ids)[1].exception():
                        log.error("event=agent.run session_id=%s outcome=crashed", ids[1], exc_info=error)
                        # A session that is gone must not take the other sessions' agents with it.
                        with suppress(KandevError):
                            await runtime.insist(turns.fail, *ids, str(error))
                for ids in await runtime.insist(turns.busy_sessions):
                    if ids not in runners:
                        runner = Runner(runtime, *ids)
                        runners[ids] = (runner, asyncio.create_task(runner.run()))
                        runners[ids][1].add_done_callback(lambda _task: changed.set())
                for runner, _task in runners.values():
                    runner.notify()
    finally:
        for _runner, task in runners.values():
            task.cancel()
        await asyncio.gather(*(task for _runner, task in runners.values()), return_exceptions=True)
