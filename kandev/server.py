"""The app factory. It starts nothing, because Flask calls it for every command."""

import logging
import re
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

import msgspec
from flask import Flask, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.routing import Rule

from kandev import api, live, web
from kandev.agents.dispatcher import dispatch
from kandev.attachments.cleanup import sweep_regularly
from kandev.core.app import create_core_app
from kandev.core.locks import AlreadyRunning, ServerLock
from kandev.core.migrations import migrate
from kandev.core.runtime import Runtime, Service
from kandev.core.schemas import MAX_JSON_BYTES
from kandev.core.settings import Settings
from kandev.network import address
from kandev.previews import services as previews
from kandev.review.reverting import finish_interrupted

SERVICES: list[Service] = [finish_interrupted, dispatch, sweep_regularly, *previews.SERVICES]


class _Json(DefaultJSONProvider):
    def dumps(self, obj: Any, **_options: Any) -> str:
        return msgspec.json.encode(obj).decode()


class _Rule(Rule):
    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        """On the first `url_for`. Compiling every route's builders is most of the work of making the app."""
        return lambda *arguments, **values: self._builders[append_unknown](*arguments, **values)

    @cached_property
    def _builders(self) -> list[Callable[..., tuple[str, str]]]:
        return [super()._compile_builder(False), super()._compile_builder(True)]


def create_app(settings: Settings | None = None) -> Flask:
    app = create_core_app(settings)
    app.config.update(MAX_CONTENT_LENGTH=MAX_JSON_BYTES, MAX_FORM_MEMORY_SIZE=MAX_JSON_BYTES)
    app.json, app.url_rule_class = _Json(app), _Rule
    _require_runtime(app)
    web.install(app)
    app.register_blueprint(api.blueprint)
    live.install(app)
    return app


def _require_runtime(app: Flask) -> None:
    starting = threading.Lock()

    @app.before_request
    def require() -> None:
        # `flask run` offers no other moment at which only the serving process acts.
        if "kandev.runtime" not in app.extensions:
            with starting:
                if "kandev.runtime" not in app.extensions:
                    _start(app, request.environ["SERVER_NAME"], int(request.environ["SERVER_PORT"]))
        if successor := app.extensions["kandev.runtime"].successor:
            raise AlreadyRunning(successor.holder)


def _start(app: Flask, host: str, port: int) -> None:
    migrate()
    lock = ServerLock()
    lock.publish(address(host, port))
    start_runtime(app, lock, host, port)


def start_runtime(app: Flask, lock: ServerLock, host: str, port: int) -> Runtime:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("kandev").setLevel(logging.INFO)
    logging.getLogger("werkzeug").addFilter(_without_token)
    runtime = Runtime(app, lock, host, port)
    runtime.start(SERVICES)
    return runtime


def _without_token(record: logging.LogRecord) -> bool:
    """`flask run` logs each request's address, and so would log the token of a login link."""
    record.msg, record.args = re.sub(r"(?<=token=)[^&\s]+", "…", record.getMessage()), None
    return True
