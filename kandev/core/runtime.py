"""The asyncio thread that owns agents, dev servers and preview listeners."""

import asyncio
import atexit
import contextvars
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from flask import Flask, current_app

from kandev.core import pausing
from kandev.core.changes import Topic, watchers
from kandev.core.faults import StorageFault, explained
from kandev.core.locks import AlreadyRunning, ServerLock

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.25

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
        # Set if another server took the database while this one could not reach it.
        self.successor: AlreadyRunning | None = None
        self._holds_lock, self._stopped = asyncio.Event(), asyncio.Event()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._threads: list[threading.Thread] = []

    def start(self, services: Sequence[Service]) -> None:
        self.app.extensions["kandev.runtime"] = self
        for target in (lambda: self._run_loop(services), self._stay_connected):
            self._threads.append(threading.Thread(target=target, daemon=True))
            self._threads[-1].start()
        atexit.register(self.stop)

    def stop(self) -> None:
        self._begin_stopping()
        for thread in self._threads:
            thread.join(10)
        self._lock.release()
        atexit.unregister(self.stop)

    def _begin_stopping(self) -> None:
        if not self.stopping.is_set():
            self.stopping.set()
            # While the loop still runs, because some of the watchers are its own.
            with self.app.app_context():
                watchers().wake_all()
            self._loop.call_soon_threadsafe(self._stopped.set)

    async def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs database work, or anything else that blocks, off the event loop."""

        def in_context() -> T:
            with explained(), self.app.app_context():
                return function(*args, **kwargs)

        return await asyncio.to_thread(in_context)

    async def insist(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """As `call`, but outlasts a full disk or a database that is away. The function may run again."""
        while True:
            try:
                return await self.call(function, *args, **kwargs)
            except StorageFault:
                if self.stopping.is_set():
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    @contextmanager
    def watch(self, *topics: Topic) -> Iterator[asyncio.Event]:
        """An event that is set now and after each change to the topics. Clear it, then read."""
        changed = asyncio.Event()
        changed.set()
        with watchers().watch(lambda: self._loop.call_soon_threadsafe(changed.set), topics=topics):
            yield changed

    def _run_loop(self, services: Sequence[Service]) -> None:
        with self._runner:
            # Under `flask run` a request starts the runtime, which must not live on in its context.
            self._runner.run(self._run(services), context=contextvars.Context())

    async def _run(self, services: Sequence[Service]) -> None:
        # The context gives services their settings and gettext; its session stays unused.
        with self.app.app_context():
            living = asyncio.create_task(self._serve_between_pauses(services))
            await self._stopped.wait()
            living.cancel()
            await asyncio.wait([living])

    async def _serve_between_pauses(self, services: Sequence[Service]) -> None:
        pausing.offer()
        while True:
            if pausing.is_asked_for():
                await pausing.grant()
                watchers().wake_all()
            # With asyncio's few threads, some slow checkpoints would stall every session.
            # Leaving waits for them, so that none goes on writing in a pause.
            with ThreadPoolExecutor(32) as threads:
                self._loop.set_default_executor(threads)
                await self._serve_until_pause(services)

    async def _serve_until_pause(self, services: Sequence[Service]) -> None:
        over = asyncio.Event()
        tasks = [asyncio.create_task(self._keep_running(service, over)) for service in services]
        try:
            while not pausing.is_asked_for():  # noqa: ASYNC110 - a file's lock gives no event
                await asyncio.sleep(pausing.POLL_SECONDS)
        finally:
            over.set()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _keep_running(self, service: Service, over: asyncio.Event) -> None:
        await self._holds_lock.wait()
        # An error in a service's cleaning up hides its cancellation.
        while not over.is_set():
            try:
                await service(self)
            except StorageFault as error:
                log.warning("event=runtime.service service=%s fault=%s", service.__module__, error.kind)
            except Exception:
                log.exception("event=runtime.service service=%s outcome=failed", service.__module__)
            await asyncio.sleep(1)

    def _stay_connected(self) -> None:
        """Holds the server's lock and follows other processes, through restarts of the database."""
        failure = None
        with self.app.app_context():
            while not self.stopping.is_set():
                try:
                    connection = self._lock.connection()
                    if failure:
                        log.info("event=database.connect outcome=ok")
                        failure = None
                        watchers().wake_all()
                    self._loop.call_soon_threadsafe(self._holds_lock.set)
                    watchers().follow_other_processes(connection, self.stopping)
                except AlreadyRunning as error:
                    log.error("event=database.connect outcome=displaced by=%r", error.holder)
                    self.successor = error
                    self._begin_stopping()
                except Exception as error:
                    if not failure:
                        log.warning(
                            "event=database.connect outcome=failed cause=%r", getattr(error, "cause", error)
                        )
                    failure = error
                    self._lock.disconnect()
                    self.stopping.wait(RETRY_SECONDS)


def runtime() -> Runtime:
    running: Runtime = current_app.extensions["kandev.runtime"]
    return running
