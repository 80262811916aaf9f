"""Relays a WebSocket, such as that of hot reload, between the browser and the app."""

import asyncio
from contextlib import suppress

import aiohttp
from aiohttp import WSCloseCode, WSMsgType, web
from multidict import CIMultiDict
from yarl import URL

from kandev.core.schemas import MIB

MAX_MESSAGE_BYTES = 100 * MIB

Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


def is_asked_for(request: web.BaseRequest) -> bool:
    return request.headers.get("Upgrade", "").lower() == "websocket"


async def relay(
    request: web.BaseRequest, client: aiohttp.ClientSession, url: URL, headers: CIMultiDict[str]
) -> web.StreamResponse:
    """The app answers first, so that its refusal and its choice of protocol are the browser's too."""
    offered = request.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
    try:
        app = await client.ws_connect(url, headers=headers, protocols=offered, max_msg_size=MAX_MESSAGE_BYTES)
    except aiohttp.WSServerHandshakeError as refusal:
        return web.Response(status=refusal.status if refusal.status >= 400 else 502)
    async with app:
        protocols = [app.protocol] if app.protocol else []
        browser = web.WebSocketResponse(protocols=protocols, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await browser.prepare(request)
        await asyncio.gather(_pump(app, browser), _pump(browser, app))
    return browser


async def _pump(source: Socket, sink: Socket) -> None:
    with suppress(ConnectionError):
        while (message := await source.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
            await (sink.send_str if message.type == WSMsgType.TEXT else sink.send_bytes)(message.data)
        if message.type == WSMsgType.CLOSE:
            await sink.close(code=message.data or WSCloseCode.OK, message=(message.extra or "").encode())
    await sink.close(code=WSCloseCode.GOING_AWAY)
