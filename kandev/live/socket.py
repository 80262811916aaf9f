"""One socket's thread: it answers requests and pushes what changed."""

import json
import logging
import socket
import threading
from contextlib import closing, suppress
from typing import Annotated, Any, Literal

import msgspec
from simple_websocket import ConnectionClosed, Server

from kandev.core.changes import watchers
from kandev.core.database import db
from kandev.core.errors import Invalid, KandevError, LimitExceeded, Unauthorized
from kandev.core.faults import StorageFault, fault
from kandev.core.languages import gettext as _
from kandev.core.runtime import RETRY_SECONDS, runtime
from kandev.core.schemas import decode, refusing_malformed
from kandev.live.actions import ACTIONS, SUBSCRIPTIONS
from kandev.live.bell import Bell
from kandev.live.subscriptions import Subscription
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
    try:
        ws.sock.settimeout(SEND_SECONDS)
        ws.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _serve(ws)
        # The client waits for this after our closing frame, and `flask run` would wait for the client.
        ws.sock.shutdown(socket.SHUT_WR)
    except OSError as error:
        # A closing frame would wait as long again for a client that does not read.
        ws.connected = False
        with suppress(OSError):
            ws.sock.shutdown(socket.SHUT_RDWR)
        raise ConnectionClosed from error


def _serve(ws: Server) -> None:
    if not _places.acquire(blocking=False):
        text = _("Kandev has %(count)d pages and programs connected already. Close some.", count=MAX_SOCKETS)
        _send(ws, Request(""), "error", LimitExceeded(text).body("message"))
        ws.close(_TRY_LATER)
        return
    try:
        # With no topics, only the runtime's stopping wakes it.
        with closing(Peer(ws)) as peer, watchers().watch(peer.wake, topics=()):
            peer.run()
    except Unauthorized:
        ws.close(_LOGGED_OUT)
    finally:
        _places.release()


def _send(ws: Server, request: Request, kind: str, payload: object) -> None:
    answer = {"id": request.id, "type": kind, "action": request.action, "payload": payload}
    ws.send(msgspec.json.encode(answer).decode())


def _admit() -> None:
    """A rotated token or a log-out also ends the sockets that it opened."""
    db.session.close()
    guard.admit()


class Peer:
    def __init__(self, ws: Server):
        self._ws = ws
        self._subscriptions: dict[str | None, Subscription] = {}
        self._changed, self._bell = threading.Event(), Bell(ws)

    def close(self) -> None:
        self._bell.close()
        for subscription in self._subscriptions.values():
            subscription.stop()

    def run(self) -> None:
        while not runtime().stopping.is_set():
            frame = self._ws.receive(timeout=0)
            if frame is None and not self._changed.is_set():
                db.session.close()
                # The library may ring just before it marks the socket closed, hence the timeout.
                self._bell.wait(1)
                continue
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
            _admit()
            kind, payload = "response", self._perform(request)
        except Unauthorized:
            raise
        except KandevError as error:
            kind, payload = "error", error.body("message")
        except Exception as error:
            log.exception("event=socket.request outcome=failed")
            kind, payload = "error", (fault(error) or unexpected()).body("message")
        _send(self._ws, request, kind, payload)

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
        if earlier := self._subscriptions.get(subscription.task_id):
            earlier.stop()
        elif len(self._subscriptions) >= MAX_SUBSCRIPTIONS:
            raise LimitExceeded(_("A socket follows at most %(count)d tasks.", count=MAX_SUBSCRIPTIONS))
        self._subscriptions[subscription.task_id] = subscription
        subscription.start(self.wake)
        self.wake()
        return {"task_id": subscription.task_id}

    def wake(self) -> None:
        self._changed.set()
        self._bell.ring()

    def _push(self) -> None:
        self._changed.clear()
        frames: list[str] = []
        try:
            _admit()
            for subscription in self._subscriptions.values():
                frames += subscription.news()
        except StorageFault:
            self._changed.set()
            runtime().stopping.wait(RETRY_SECONDS)
        db.session.close()
        for frame in frames:
            self._ws.send(frame)
