"""Passes requests to an app on loopback, and its answers back with the bridge in their pages."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

import aiohttp
from aiohttp import compression_utils, web
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from kandev.core.schemas import KIB, MIB
from kandev.previews.serving import headers, injection, notices, sockets
from kandev.previews.serving.visits import PageVisit

MAX_HEADER_BYTES = 128 * KIB
_WITHOUT_WHOLE_BODY = (204, 205, 206, 304)
_DECOMPRESSORS: dict[str, Callable[[], compression_utils.DecompressionBaseHandler]] = {
    "gzip": partial(compression_utils.ZLibDecompressor, "gzip"),
    "deflate": compression_utils.ZLibDecompressor,
    "br": compression_utils.BrotliDecompressor,
    "zstd": compression_utils.ZSTDDecompressor,
}


class Proxy:
    def __init__(self, target: str):
        self._target = target
        self._client = aiohttp.ClientSession(
            # Development certificates are self-signed. Idle connections go before the app would drop them.
            connector=aiohttp.TCPConnector(resolver=_Loopback(), ssl=False, limit=0, keepalive_timeout=1),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            read_bufsize=MIB,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._client.close()

    async def answer(self, visit: PageVisit) -> web.StreamResponse:
        request = visit.request
        url = URL(self._target + request.raw_path, encoded=True)
        sent = headers.for_app(visit)
        try:
            if sockets.is_asked_for(request):
                return await sockets.relay(request, self._client, url, sent)
            if request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            body = request.content if request.body_exists else None
            asking = self._client.request(request.method, url, headers=sent, data=body, allow_redirects=False)
            async with asking as answer:
                return await (_pass_page if _is_page(answer) else _pass_file)(visit, answer)
        except aiohttp.ClientError as error:
            connected = isinstance(error, aiohttp.ClientSSLError)
            return notices.waiting(visit, isinstance(error, aiohttp.ClientConnectorError) and not connected)


def _is_page(answer: aiohttp.ClientResponse) -> bool:
    headers = answer.headers
    return (
        headers.get("Content-Type", "").lower().startswith("text/html")
        and answer.status not in _WITHOUT_WHOLE_BODY
        and headers.get("Content-Encoding", "identity").lower() in ("identity", *_DECOMPRESSORS)
        and not headers.get("Content-Disposition", "").lower().startswith("attachment")
    )


async def _pass_page(visit: PageVisit, answer: aiohttp.ClientResponse) -> web.StreamResponse:
    """Holds back only the head; the rest flows as it comes."""
    chunks = _decompressed(answer)
    head, beyond = await injection.read_head(chunks, answer.charset)
    policy = ", ".join(answer.headers.getall("Content-Security-Policy", []))
    scripts = injection.scripts_for(visit.port.target, head, beyond)
    bridged = injection.with_scripts(head, visit, scripts, answer.charset, policy)
    passed = headers.for_edited_page(visit, answer.headers)
    response = web.StreamResponse(status=answer.status, headers=passed)
    if answer.content_length and "Content-Encoding" not in answer.headers and answer.method != "HEAD":
        response.content_length = answer.content_length + len(bridged) - len(head)
    return await _stream(visit.request, response, chunks, first=[bridged, beyond])


async def _pass_file(visit: PageVisit, answer: aiohttp.ClientResponse) -> web.StreamResponse:
    passed = headers.for_browser(visit, answer.headers)
    small = answer.status == 304 or 0 < (answer.content_length or 0) < 64 * KIB
    if small and answer.content.is_eof() and answer.method != "HEAD":
        # Most of a page's modules are unchanged or have arrived whole by now, and so leave in one write.
        return web.Response(status=answer.status, headers=passed, body=answer.content.read_nowait())
    return await _stream(
        visit.request, web.StreamResponse(status=answer.status, headers=passed), answer.content.iter_any()
    )


async def _decompressed(answer: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    make = _DECOMPRESSORS.get(answer.headers.get("Content-Encoding", "").lower())
    decompressor = make() if make else None
    async for chunk in answer.content.iter_any():
        if decompressor is None:
            yield chunk
            continue
        # In pieces, with the loop free in between: a few bytes can stand for gigabytes.
        yield _piece(decompressor, chunk)
        while decompressor.data_available:
            await asyncio.sleep(0)
            yield _piece(decompressor, b"")


def _piece(decompressor: compression_utils.DecompressionBaseHandler, data: bytes) -> bytes:
    try:
        return decompressor.decompress_sync(data, MIB)
    except Exception as error:
        # Each format's library has an error of its own.
        raise aiohttp.ClientPayloadError from error


async def _stream(
    request: web.BaseRequest,
    response: web.StreamResponse,
    chunks: AsyncIterator[bytes],
    first: Sequence[bytes | memoryview] = (),
) -> web.StreamResponse:
    await response.prepare(request)
    try:
        if request.method != "HEAD":
            for piece in first:
                await response.write(piece)
            async for chunk in chunks:
                await response.write(chunk)
    except aiohttp.ClientError:
        # Ending the answer properly would pass half a file off as the whole.
        if request.transport:
            request.transport.close()
    return response


class _Loopback(AbstractResolver):
    """No name leads off this machine, and `localhost` is tried on both of its addresses."""

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        addresses = {"127.0.0.1": socket.AF_INET, "::1": socket.AF_INET6}
        return [
            ResolveResult(hostname=host, host=address, port=port, family=kind, proto=0, flags=0)
            for address, kind in addresses.items()
        ]

    async def close(self) -> None:
        pass
