"""Serves the app with an embedded gunicorn: one worker, many threads."""

import ctypes
import gc
import platform
import signal
from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from kandev.core.database import db
from kandev.core.locks import ServerLock
from kandev.core.runtime import Runtime
from kandev.live.socket import MAX_SOCKETS
from kandev.network import address, listen
from kandev.server import start_runtime

# Each socket holds a thread; these are left for pages.
REQUEST_THREADS = 32
_M_ARENA_MAX = -8


class Server(BaseApplication):  # type: ignore[misc]
    """Making one takes the lock and the port, so that either failure is a plain message."""

    def __init__(self, app: Flask, host: str, port: int):
        self._app = app
        self._lock = ServerLock()
        self._listener = listen(host, port)
        self._host, self._port = self._listener.getsockname()[:2]
        self._runtime: Runtime | None = None
        self._on_ready: Callable[[], object] | None = None
        self._ends_on_hang_up = signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
        self.url = address(self._host, self._port)
        self._lock.publish(self.url)
        super().__init__()

    def serve(self, on_ready: Callable[[], object]) -> None:
        self._on_ready = on_ready
        # A connection must not cross the fork, and untouched objects stay shared with the worker.
        self._lock.disconnect()
        db.session.close()
        db.engine.dispose()
        gc.freeze()
        # glibc spreads threads over many heaps, each with gaps that grow. Python's threads take turns anyway.
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        arbiter = Arbiter(self)
        # To gunicorn a hang-up means "reload". Here the terminal has closed, unless nohup asks to go on.
        arbiter.handle_hup = arbiter.handle_term if self._ends_on_hang_up else lambda: None
        arbiter.run()

    def load(self) -> Flask:
        return self._app

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener.detach()}",
            "worker_class": "gthread",
            "threads": MAX_SOCKETS + REQUEST_THREADS,
            "keepalive": 75,
            "timeout": 120,
            "graceful_timeout": 8,
            "loglevel": "warning",
            "control_socket_disable": True,
            "limit_request_field_size": 64 * 1024,
            "post_worker_init": self._worker_started,
            "worker_exit": self._worker_ending,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def _worker_started(self, worker: Any) -> None:
        runtime = self._runtime = start_runtime(self._app, self._lock, self._host, self._port)

        # gunicorn would wait for open sockets, which end only when the runtime stops.
        def leave(*signal_arguments: Any) -> None:
            if worker.alive:
                worker.alive = False
                runtime.stop()
                worker.handle_quit(*signal_arguments)

        for request in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            signal.signal(request, leave)
        # A handler and not SIG_IGN, which agents would inherit.
        signal.signal(signal.SIGHUP, lambda *_arguments: None)
        if worker.age == 1 and self._on_ready:
            self._on_ready()

    def _worker_ending(self, _arbiter: Any, _worker: Any) -> None:
        if self._runtime:
            self._runtime.stop()
