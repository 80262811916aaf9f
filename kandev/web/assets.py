"""Static files, under an address that changes with them, so that browsers keep them for good."""

from functools import cache
from typing import Any

from flask import Flask, Response, send_from_directory

from kandev import __version__
from kandev.core.schemas import fingerprint
from kandev.core.settings import ROOT

FOLDER = ROOT / "static"
STYLESHEET = "app.css"


def install(app: Flask) -> None:
    app.add_url_rule("/static/<stamp>/<path:filename>", "static", _send)
    app.url_defaults(_add_stamp)


def _add_stamp(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint == "static":
        values["stamp"] = _stamp()


@cache
def _stamp() -> str:
    return fingerprint([__version__, max(file.stat().st_mtime_ns for file in FOLDER.rglob("*"))])[:8]


def _send(stamp: str, filename: str) -> Response:
    if filename == STYLESHEET:
        # One request; cascade layers make the order of the files irrelevant, once the tokens name them.
        files = sorted(FOLDER.glob("css/*.css"), key=lambda file: (file.name != "tokens.css", file.name))
        response = Response(b"".join(file.read_bytes() for file in files), mimetype="text/css")
    else:
        response = send_from_directory(FOLDER, filename, conditional=False, etag=False)
        # Whole, because a stream cannot be gzipped, and plain HTTP gets no other compression.
        response.make_sequence()
        response.direct_passthrough = False
    response.headers["Cache-Control"] = "max-age=31536000, immutable" if stamp == _stamp() else "no-cache"
    return response
