"""Static files, under an address that changes with them, so that browsers keep them for good."""

import mimetypes
from functools import cache
from typing import Any

from flask import Flask, Response, abort, request

from kandev.core import static_files
from kandev.web import linking

_PAGE_SCRIPTS = "js/pages/"


def install(app: Flask) -> None:
    app.add_url_rule("/static/<stamp>/<path:filename>", "static", _send)
    app.url_defaults(_add_stamp)


def _add_stamp(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint == "static":
        values["stamp"] = static_files.stamp()


def _send(stamp: str, filename: str) -> Response:
    part = request.args.get("part", "")
    if not static_files.exists(filename) or (
        part and not (part.endswith(".js") and static_files.exists(part))
    ):
        abort(404)
    encoding = request.accept_encodings.best_match(static_files.PACKERS, "identity")
    is_linked = filename.startswith(_PAGE_SCRIPTS)
    content = _linked(filename, part, encoding) if is_linked else static_files.packed(filename, encoding)
    headers = {
        "Cache-Control": "max-age=31536000, immutable" if stamp == static_files.stamp() else "no-cache",
        "Content-Encoding": encoding,
        "Vary": "Accept-Encoding",
    }
    return Response(content, headers=headers, mimetype=mimetypes.guess_type(filename)[0])


@cache
def _linked(page: str, part: str, encoding: str) -> bytes:
    script = linking.lazy_part(page, part) if part else linking.page_script(page)
    return static_files.PACKERS[encoding](script.encode())
