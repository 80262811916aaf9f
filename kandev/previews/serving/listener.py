"""One site's HTTP server: the guard, Kandev's own few files, then the app or the folder."""

import asyncio
import socket

from aiohttp import web

from kandev.core.errors import Invalid, KandevError
from kandev.core.languages import gettext as _
from kandev.core.runtime import Runtime
from kandev.previews.models import Kind, Port
from kandev.previews.serving import assets, notices
from kandev.previews.serving.files import Files
from kandev.previews.serving.guard import Guard
from kandev.previews.serving.proxy import MAX_HEADER_BYTES, Proxy
from kandev.previews.serving.visits import PageVisit


class Listener:
    def __init__(self, runtime: Runtime, port: Port):
        self._runtime = runtime
        self._port = port
        self._guard = Guard(runtime)
        self._site = Proxy(port.target) if port.kind == Kind.APP else Files(port.site)
        self._connections = web.Server(
            self._answer,
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def start(self, listening: socket.socket) -> None:
        self._server = await asyncio.get_running_loop().create_server(self._connections, sock=listening)

    async def close(self) -> None:
        self._server.close()
        # Sockets and event streams never end by themselves.
        for connection in self._connections.connections:
            if connection.transport:
                connection.transport.abort()
        await self._connections.shutdown(1)
        await self._site.close()

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        visit = PageVisit(request, self._port, self._runtime.port)
        try:
            visit.bears_token = await self._guard.admit(request)
            if not request.raw_path.startswith("/"):
                raise Invalid(_("There is nothing at this address."))
            if assets.is_asset(request.path):
                return await assets.send(request)
            if visit.must_clear:
                return notices.clearing(visit)
            return await self._site.answer(visit)
        except KandevError as error:
            return notices.refusal(visit, error)
        except ConnectionError:
            # The browser has left.
            return web.Response(status=499)
