"""The few files of Kandev's that a previewed page loads from its own origin."""

import asyncio
import gzip
import zlib
from functools import lru_cache
from pathlib import Path

from aiohttp import web
from flask_babel import gettext as _

from kandev.core.errors import NotFound
from kandev.core.settings import ROOT
from kandev.previews.workspace import confined

PREFIX = "/__kandev/"
_FOLDER = (ROOT / "static").resolve()
_SHARED = tuple(PREFIX + part for part in ("bridge/", "vendor/", "css/", "js/previews/framed/"))
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def is_asset(path: str) -> bool:
    return path.startswith(_SHARED)


async def send(request: web.BaseRequest) -> web.Response:
    plain, packed, etag = await asyncio.to_thread(_current, request.path)
    headers = {
        # The address has no version, and the bridge blocks the page: use the copy, and check behind it.
        "Cache-Control": "private, max-age=60, stale-while-revalidate=86400",
        "Content-Type": f"{_TYPES[Path(request.path).suffix]}; charset=utf-8",
        "ETag": etag,
        "Vary": "Accept-Encoding",
    }
    if request.headers.get("If-None-Match") == etag:
        return web.Response(status=304, headers=headers)
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return web.Response(body=packed, headers=headers | {"Content-Encoding": "gzip"})
    return web.Response(body=plain, headers=headers)


def _current(path: str) -> tuple[bytes, bytes, str]:
    file = confined(_FOLDER, path.removeprefix(PREFIX))
    try:
        if Path(path).suffix in _TYPES:
            return _read(file, file.stat().st_mtime_ns)
    except OSError:
        pass
    raise NotFound(_("There is nothing at this address."))


@lru_cache(maxsize=128)
def _read(file: Path, _modified: int) -> tuple[bytes, bytes, str]:
    plain = file.read_bytes()
    return plain, gzip.compress(plain), f'W/"{zlib.crc32(plain):x}"'
