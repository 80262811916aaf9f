"""One socket's thread: it answers requests and pushes what changed."""

import json
import logging
import socket
import threading
from contextlib import ExitStack
from typing import Annotated, Any, Literal

import msgspec
from simple_websocket import ConnectionClosed, Server

from kandev.core.changes import watchers
from kandev.core.database import db
from kandev.core.errors import Invalid, KandevError, LimitExceeded, Unauthorized
from kandev.core.languages import gettext as _
from kandev.core.runtime import runtime
from kandev.core.schemas import decode, refusing_malformed
from kandev.live.actions import ACTIONS
from kandev.live.subscriptions import SUBSCRIPTIONS, Subscription
from kandev.web import guard
from kandev.web.errors import unexpected

log = logging.getLogger(__name__)

MAX_SOCKETS = 128
MAX_SUBSCRIPTIONS = 100
# A client that takes longer than this to accept a frame is dropped.
SEND_SECONDS = 30
_SERVER_RESTART, _TRY_LATER, _LOGGED_OUT = 1012, 1013, 4401

_places = threading.BoundedSemaphore(MAX_SOCKETS)


Printable = Annotated[str, msgspec.Meta(pattern=r"\A[ -~]{0,200}\Z")]


class Request(msgspec.Struct):
    action: Printable
    id: Printable | int | None = None
    type: Literal["request"] = "request"
    payload: Any = {}


def serve(ws: Server) -> None:
    if not _places.acquire(blocking=False):
        ws.close(_TRY_LATER, "too many sockets")
        return
    try:
        ws.sock.settimeout(SEND_SECONDS)
        ws.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with ExitStack() as watches:
            Peer(ws, watches).run()
    except Unauthorized:
        ws.close(_LOGGED_OUT)
    except OSError as error:
        raise ConnectionClosed from error
    finally:
        _places.release()


class Peer:
    def __init__(self, ws: Server, watches: ExitStack):
        self._ws = ws
        self._watches = watches
        self._subscriptions: dict[str | None, Subscription] = {}
        self._changed = threading.Event()

    def run(self) -> None:
        # With no topics, only the runtime's stopping wakes it.
        self._watches.enter_context(watchers().watch(self._wake, topics=()))
        while not runtime().stopping.is_set():
            frame = self._ws.receive(timeout=0)
            if frame is None and not self._changed.is_set():
                db.session.close()
                # The library sets this event for a frame; watchers set it for a change.
                # It may set it just before it marks the socket closed, hence the timeout.
                self._ws.event.wait(1)
                continue
            # A rotated token or a log-out also ends the sockets that it opened.
            db.session.close()
            guard.admit()
            if frame is not None:
                self._answer(frame)
            if self._changed.is_set():
                self._push()
        self._ws.close(_SERVER_RESTART)

    def _answer(self, frame: str | bytes) -> None:
        request = Request("")
        try:
            # A lenient reader first, so that an error about the payload's text can name its request.
            with refusing_malformed():
                request = msgspec.convert(json.loads(frame), Request)
            kind, payload = "response", self._perform(request)
        except KandevError as error:
            kind, payload = "error", error.body("message")
        except Exception:
            log.exception("event=socket.request outcome=failed")
            kind, payload = "error", unexpected().body("message")
        answer = {"id": request.id, "type": kind, "action": request.action, "payload": payload}
        self._ws.send(msgspec.json.encode(answer).decode())

    def _perform(self, request: Request) -> object:
        payload = json.dumps(request.payload).encode()
        if request.action in SUBSCRIPTIONS:
            kind = SUBSCRIPTIONS[request.action]
            return self._subscribe(kind(decode(payload, kind.schema)))
        if request.action not in ACTIONS:
            raise Invalid(_("There is no action “%(action)s”.", action=request.action))
        schema, function = ACTIONS[request.action]
        return function(decode(payload, schema))

    def _subscribe(self, subscription: Subscription) -> object:
        if subscription.task_id not in self._subscriptions:
            if len(self._subscriptions) >= MAX_SUBSCRIPTIONS:
                raise LimitExceeded(_("A socket follows at most %(count)d tasks.", count=MAX_SUBSCRIPTIONS))
            self._watches.enter_context(
                watchers().watch(self._wake, subscription.task_id, subscription.topics)
            )
        self._subscriptions[subscription.task_id] = subscription
        self._wake()
        return {"task_id": subscription.task_id}

    def _wake(self) -> None:
        self._changed.set()
        self._ws.event.set()

    def _push(self) -> None:
        self._changed.clear()
        # A read that began before the flag was cleared could miss the change that set it.
        db.session.close()
        frames = [frame for subscription in self._subscriptions.values() for frame in subscription.news()]
        db.session.close()
        for frame in frames:
            self._ws.send(frame)
