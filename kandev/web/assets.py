"""Static files, under an address that changes with them, so that browsers keep them for good."""

import gzip
import mimetypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import brotli
from flask import Flask, Response, abort, request

from kandev import __version__
from kandev.core.schemas import fingerprint
from kandev.core.settings import ROOT

FOLDER = ROOT / "static"
STYLESHEET = "app.css"
# Browsers offer Brotli only to localhost and over HTTPS.
_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    "br": partial(brotli.compress, quality=10),
    "gzip": gzip.compress,
    "identity": bytes,
}


def install(app: Flask) -> None:
    app.add_url_rule("/static/<stamp>/<path:filename>", "static", _send)
    app.url_defaults(_add_stamp)


def _add_stamp(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint == "static":
        values["stamp"] = _stamp()


@cache
def _stamp() -> str:
    return fingerprint([__version__, _modified()])[:8]


@cache
def _modified() -> dict[str, int]:
    return {str(file.relative_to(FOLDER)): file.stat().st_mtime_ns for file in FOLDER.rglob("*.*")}


def _send(stamp: str, filename: str) -> Response:
    if filename != STYLESHEET and filename not in _modified():
        abort(404)
    encoding = request.accept_encodings.best_match(_PACKERS, "identity")
    headers = {
        "Cache-Control": "max-age=31536000, immutable" if stamp == _stamp() else "no-cache",
        "Content-Encoding": encoding,
    }
    return Response(_packed(filename, encoding), headers=headers, mimetype=mimetypes.guess_type(filename)[0])


@cache
def _packed(filename: str, encoding: str) -> bytes:
    # One stylesheet, one request. The tokens come first, because they put the cascade layers in order.
    styles = sorted(FOLDER.glob("css/*.css"), key=lambda file: (file.name != "tokens.css", file.name))
    files = styles if filename == STYLESHEET else [FOLDER / filename]
    return _PACKERS[encoding](b"".join(file.read_bytes() for file in files))
