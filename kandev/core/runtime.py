"""The asyncio thread that owns agents, dev servers and preview listeners."""

import asyncio
import atexit
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from flask import Flask, current_app

from kandev.core.changes import Topic, watchers
from kandev.core.database import db
from kandev.core.locks import ServerLock

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
# Runs until it is cancelled, and then cleans up. It begins by recovering from committed rows.
Service = Callable[["Runtime"], Coroutine[Any, Any, None]]


class Runtime:
    def __init__(self, app: Flask, lock: ServerLock, host: str, port: int):
        self.app = app
        self._lock = lock
        self.host = host
        self.port = port
        self.stopping = threading.Event()
        self._stopped = asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._threads: list[threading.Thread] = []

    def start(self, services: Sequence[Service]) -> None:
        self.app.extensions["kandev.runtime"] = self
        for target in (lambda: self._run_loop(services), self._follow_other_processes):
            self._threads.append(threading.Thread(target=target, daemon=True))
            self._threads[-1].start()
        atexit.register(self.stop)

    def stop(self) -> None:
        if not self.stopping.is_set():
            self.stopping.set()
            # While the loop still runs, because some of the watchers are its own.
            with self.app.app_context():
                watchers().wake_all()
            self._loop.call_soon_threadsafe(self._stopped.set)
        for thread in self._threads:
            thread.join(10)
        self._lock.release()

    async def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs database work, or anything else that blocks, off the event loop."""

        def in_context() -> T:
            with self.app.app_context():
                return function(*args, **kwargs)

        return await asyncio.to_thread(in_context)

    @contextmanager
    def watch(self, *topics: Topic) -> Iterator[asyncio.Event]:
        """An event that is set now and after each change to the topics. Clear it, then read."""
        changed = asyncio.Event()
        changed.set()
        with watchers().watch(lambda: self._loop.call_soon_threadsafe(changed.set), topics=topics):
            yield changed

    def _run_loop(self, services: Sequence[Service]) -> None:
        with self._runner:
            self._runner.run(self._run(services))

    async def _run(self, services: Sequence[Service]) -> None:
        # The context gives services their settings and gettext; its session stays unused.
        with self.app.app_context():
            tasks = [asyncio.create_task(self._keep_running(service)) for service in services]
            await self._stopped.wait()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _keep_running(self, service: Service) -> None:
        while True:
            try:
                await service(self)
            except Exception:
                log.exception("event=runtime.service service=%s outcome=failed", service.__module__)
            await asyncio.sleep(1)

    def _follow_other_processes(self) -> None:
        with self.app.app_context():
            watchers().follow_other_processes(db.engine, self.stopping)


def runtime() -> Runtime:
    running: Runtime = current_app.extensions["kandev.runtime"]
    return running
