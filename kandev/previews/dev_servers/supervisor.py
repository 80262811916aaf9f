"""Gives each requested dev server a runner, and stops those that are no longer wanted."""

import asyncio

from kandev.core.changes import Topic
from kandev.core.runtime import Runtime
from kandev.previews.dev_servers import runs
from kandev.previews.dev_servers.runner import Runner
from kandev.previews.models import Run


async def supervise(runtime: Runtime) -> None:
    await runtime.insist(runs.recover)
    runners: dict[str, Runner] = {}
    with runtime.watch(Topic.DEV_SERVERS) as changed:
        # A runner that crashes ends the group; the service then starts again, and recovers.
        async with asyncio.TaskGroup() as group:
            while True:
                await changed.wait()
                changed.clear()
                active = {server.id: server for server in await runtime.insist(runs.active)}
                for server in active.values():
                    if server.id not in runners:
                        runners[server.id] = Runner(runtime, server)
                        group.create_task(runners[server.id].run())
                    if server.state == Run.STOPPING:
                        runners[server.id].stopping.set()
                for ended in set(runners) - set(active):
                    runners.pop(ended).stopping.set()
