"""Tells a page of the folder when a file that it loaded has changed."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from aiohttp import web

from kandev.core.errors import Invalid, KandevError
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, Schema, decode
from kandev.previews.serving import sockets
from kandev.previews.serving.assets import PREFIX

PATH = f"{PREFIX}changes"
SCRIPT = "js/previews/framed/reload.js"
# Polling a page's few files works on every file system, and costs nothing in a folder of any size.
POLL_SECONDS = 0.15
MAX_FILES = 2000
MAX_PATH_CHARS = 4096

Find = Callable[[str], Path | None]


class Loaded(Schema):
    """The page says what it uses, so that nothing is lost when Kandev restarts."""

    read_at: int
    paths: list[str]


async def announce_change(request: web.BaseRequest, find: Find) -> web.StreamResponse:
    page = web.WebSocketResponse(max_msg_size=MIB)
    if not sockets.is_asked_for(request):
        raise Invalid(_("There is nothing at this address."))
    await page.prepare(request)
    files = _Watched(find)
    while not page.closed:
        try:
            report = await page.receive_str(timeout=POLL_SECONDS)
            files.add(decode(report.encode(), Loaded, strict=False))
        except TimeoutError:
            if await asyncio.to_thread(files.have_changed):
                await page.send_str("changed")
                await page.close()
        except (TypeError, KandevError):
            await page.close()
    return page


class _Watched:
    def __init__(self, find: Find):
        self._find = find
        self._read_at = 0
        self._paths: list[str] = []
        self._seen: dict[str, int] = {}

    def add(self, loaded: Loaded) -> None:
        self._read_at = loaded.read_at
        self._paths = list(dict.fromkeys(path[:MAX_PATH_CHARS] for path in self._paths + loaded.paths))[
            :MAX_FILES
        ]

    def have_changed(self) -> bool:
        return any(map(self._has_changed, self._paths))

    def _has_changed(self, path: str) -> bool:
        changed_at = self._changed_at(path)
        if path in self._seen:
            return changed_at != self._seen[path]
        self._seen[path] = changed_at
        # A time in the future is another machine's clock, and would reload the page for ever.
        return self._read_at < changed_at <= time.time_ns()

    def _changed_at(self, path: str) -> int:
        with suppress(OSError, KandevError):
            if file := self._find(unquote(path)):
                return file.stat().st_ctime_ns
        return 0
