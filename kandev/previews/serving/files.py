"""Serves a task's folder as a static site, with each element of a page marked with its line."""

import asyncio
import mimetypes
import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from kandev.core.errors import Invalid, NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, excerpt, require_size
from kandev.previews import workspace
from kandev.previews.models import Site
from kandev.previews.serving import injection, markup, reloading
from kandev.previews.serving.visits import PageVisit
from kandev.tasks import present

MAX_PAGE_BYTES = 64 * MIB
MAX_MARKS = 100_000
# Nothing in the head can be pointed at.
_UNMARKED = {"html", "head", "base", "link", "meta", "script", "style", "title", "noscript"}
# The system's table of types may lack these, and browsers insist on them.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class Files:
    def __init__(self, site: Site):
        self._folder = Path(site.folder)
        self._directory = site.target

    async def close(self) -> None:
        pass

    async def answer(self, visit: PageVisit) -> web.StreamResponse:
        if visit.request.method not in ("GET", "HEAD"):
            return web.Response(status=405, headers={"Allow": "GET, HEAD"})
        if visit.request.path == reloading.PATH:
            return await reloading.announce_change(visit.request, self._find)
        return await asyncio.to_thread(self._send, visit)

    def _send(self, visit: PageVisit) -> web.StreamResponse:
        request, headers = visit.request, visit.own_headers()
        # A page on another port of this host has the login's cookie, and must not load these files.
        headers.update({"Cache-Control": "no-cache", "Cross-Origin-Resource-Policy": "same-origin"})
        folder, file = present(self._folder), self._find(request.path)
        if file is None:
            raise NotFound(
                _(
                    "The task's folder has no file at “%(path)s”. If it has moved, open it by its new name.",
                    path=excerpt(request.path),
                )
            )
        if not workspace.is_html(file.name):
            kind = _TYPES.get(file.suffix) or mimetypes.guess_type(file.name)[0]
            headers["Content-Type"] = kind or "application/octet-stream"
            return web.FileResponse(file, headers=headers)
        path = f"/{file.relative_to(folder)}"
        if path != request.path:
            # A page has one route, which names its file: captures and relative links rely on that.
            headers["Location"] = quote(path) + "".join(request.raw_path.partition("?")[1:])
            return web.Response(status=302, headers=headers)
        page, headers["Content-Type"] = _page(file, path[1:], visit)
        return web.Response(body=page, headers=headers)

    def _find(self, path: str) -> Path | None:
        """A built site refers to its own directory as `/`, and often to `about.html` as `/about`."""
        folder, relative = present(self._folder), path.strip("/")
        roots = [".", self._directory] if relative else [self._directory]
        for root in dict.fromkeys(roots):
            for ending in ("", "/index.html", ".html") if relative else ("/index.html",):
                file = workspace.confined(folder, f"{root}/{relative}{ending}")
                if os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                    return file
        return None


def _page(file: Path, path: str, visit: PageVisit) -> tuple[bytes, str]:
    """The page with its scripts and line marks, and its content type."""
    scripts = {injection.BRIDGE: {"file": path}, reloading.SCRIPT: {"read": str(time.time_ns())}}
    try:
        require_size(file.stat().st_size, MAX_PAGE_BYTES, _("The page"))
        data = file.read_bytes()
    except OSError as error:
        raise Invalid(_("Cannot read “%(path)s”: %(cause)s.", path=path, cause=error.strerror)) from error
    codec = markup.codec_of(data)
    text = injection.decoded(data, codec)
    page = markup.edited(
        text, [*injection.edits(text, visit, scripts), *islice(_line_marks(text), MAX_MARKS)]
    )
    return injection.encoded(page, codec), "text/html; charset=utf-8" if _is_utf8(data) else "text/html"


def _line_marks(text: str) -> Iterator[markup.Edit]:
    line, counted = 1, 0
    for tag in markup.tags(text):
        if tag.name[0].isalpha() and tag.name not in _UNMARKED:
            line, counted = line + text.count("\n", counted, tag.start), tag.start
            after_name = tag.start + len(f"<{tag.name}")
            yield after_name, after_name, f' data-kandev-line="{line}"'


def _is_utf8(data: bytes) -> bool:
    """Browsers detect this in a file that they open, but never in one that they are served."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data
