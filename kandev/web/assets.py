"""Static files, under an address that changes with them, so that browsers keep them for good."""

import mimetypes
from typing import Any

from flask import Flask, Response, abort, request

from kandev.core import static_files


def install(app: Flask) -> None:
    app.add_url_rule("/static/<stamp>/<path:filename>", "static", _send)
    app.url_defaults(_add_stamp)


def _add_stamp(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint == "static":
        values["stamp"] = static_files.stamp()


def _send(stamp: str, filename: str) -> Response:
    if not static_files.exists(filename):
        abort(404)
    encoding = request.accept_encodings.best_match(static_files.PACKERS, "identity")
    content = static_files.packed(filename, encoding)
    headers = {
        "Cache-Control": "max-age=31536000, immutable" if stamp == static_files.stamp() else "no-cache",
        "Content-Encoding": encoding,
        "Vary": "Accept-Encoding",
    }
    return Response(content, headers=headers, mimetype=mimetypes.guess_type(filename)[0])
