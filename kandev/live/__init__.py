"""/ws: actions in, snapshots out, as JSON for programs and as fragments for pages."""

import threading
from functools import partial

from flask import Flask
from flask_sock import Sock

from kandev.core.schemas import MAX_JSON_BYTES
from kandev.live.socket import serve
from kandev.web.guard import SOCKET_PROTOCOL


def install(app: Flask) -> None:
    app.config["SOCK_SERVER_OPTIONS"] = {
        "subprotocols": [SOCKET_PROTOCOL],
        "ping_interval": 25,
        "max_message_size": MAX_JSON_BYTES,
        # A phone that went away must not keep the server from exiting.
        "thread_class": partial(threading.Thread, daemon=True),
        "receive_bytes": 64 * 1024,
    }
    Sock(app).route("/ws")(serve)
