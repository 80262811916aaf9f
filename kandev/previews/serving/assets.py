"""The few files of Kandev's that a previewed page loads from its own origin."""

import asyncio
from pathlib import PurePosixPath

from aiohttp import web

from kandev.core import static_files
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _

PREFIX = "/__kandev/"
_SHARED = tuple(PREFIX + part for part in ("bridge/", "vendor/", "css/", "js/previews/framed/"))
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def is_asset(path: str) -> bool:
    return path.startswith(_SHARED)


async def send(request: web.BaseRequest) -> web.Response:
    name = request.path.removeprefix(PREFIX)
    kind = _TYPES.get(PurePosixPath(name).suffix)
    if not kind or not static_files.exists(name):
        raise NotFound(_("There is nothing at this address."))
    headers = {
        # The address has no version, and the bridge blocks the page: use the copy, and check behind it.
        "Cache-Control": "private, max-age=60, stale-while-revalidate=86400",
        "Content-Type": f"{kind}; charset=utf-8",
        "ETag": f'W/"{static_files.stamp()}"',
        "Vary": "Accept-Encoding",
    }
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    # Not Brotli, whose slow compression the first capture would wait for.
    encoding = "gzip" if "gzip" in request.headers.get("Accept-Encoding", "") else "identity"
    body = await asyncio.to_thread(static_files.packed, name, encoding)
    return web.Response(body=body, headers=headers | {"Content-Encoding": encoding})
