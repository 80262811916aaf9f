"""Runs one dev server: follows its log, finds its address, and ends its whole tree."""

import asyncio
import re
from contextlib import suppress

from kandev.core.languages import gettext as _
from kandev.core.processes import child_process
from kandev.core.runtime import Runtime
from kandev.previews.addresses import port_of
from kandev.previews.dev_servers import discovery, runs
from kandev.previews.dev_servers.output import Output
from kandev.previews.models import DevServer, Run

TICK_SECONDS = 0.4
# How long a port waits for the log to name it, or a better one.
_UNNAMED_TICKS = 5
_ENVIRONMENT = {"BROWSER": "none", "NO_COLOR": "1", "PYTHONUNBUFFERED": "1"}


class Runner:
    def __init__(self, runtime: Runtime, server: DevServer):
        self._runtime = runtime
        self._server = server
        self._output = Output()
        self._unnamed_ticks = 0
        self._settled_for: set[int] | None = None
        self._url: str | None = None
        self.stopping = asyncio.Event()

    async def run(self) -> None:
        try:
            exit_code, log = await self._run_command(), self._output.text
        except OSError as error:
            exit_code, log = (
                None,
                _("Cannot run the command in the task's folder: %(cause)s.", cause=error.strerror),
            )
        state = Run.STOPPED if self.stopping.is_set() else Run.EXITED
        await self._runtime.insist(
            runs.record, self._server, state=state, exit_code=exit_code, log=log, url=None
        )

    async def _run_command(self) -> int | None:
        server = self._server
        await self._runtime.insist(runs.record, server, DevServer.state == Run.REQUESTED, state=Run.RUNNING)
        async with child_process(
            ["/bin/sh", "-c", server.command],
            folder=server.task.workspace_path,
            environment=_ENVIRONMENT,
            stderr=asyncio.subprocess.STDOUT,
        ) as process:
            assert process.stdout
            reading = asyncio.create_task(self._output.read(process.stdout))
            await self._follow(process)
            exit_code = process.returncode
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await reading
        return exit_code

    async def _follow(self, process: asyncio.subprocess.Process) -> None:
        recorded: tuple[str, str | None] = ("", None)
        while process.returncode is None and not self.stopping.is_set():
            log = self._output.text
            await self._locate(process.pid, discovery.printed_urls(log))
            if (log, self._url) != recorded:
                recorded = (log, self._url)
                await self._runtime.insist(runs.record, self._server, log=log, url=self._url)
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK_SECONDS):
                    await self.stopping.wait()

    async def _locate(self, leader: int, printed: list[str]) -> None:
        """A log also names other servers, such as a back end, so only a port of the command's own counts."""
        ports = set(map(port_of, printed))
        if self._settled_for is not None and ports <= self._settled_for:
            return
        own = {
            port_of(found.url): found.url for found in await self._runtime.call(discovery.started_by, leader)
        }
        # A container's ports belong to its engine.
        in_container = not own and re.search(r"\b(docker|podman)\b", self._server.command)
        named = [url for url in printed if port_of(url) in own or in_container]
        self._unnamed_ticks += bool(own)
        if named:
            self._url, self._settled_for = named[0], ports
        elif own and self._unnamed_ticks > _UNNAMED_TICKS:
            self._url, self._settled_for = self._url or own[min(own)], ports
