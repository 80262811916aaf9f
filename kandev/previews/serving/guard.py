"""Applies the access guard to a listener's requests, with one query for a page's many."""

import asyncio

from aiohttp import web

from kandev.core import access
from kandev.core.runtime import Runtime
from kandev.previews.serving import cookies

REMEMBERED_SECONDS = 2


class Guard:
    def __init__(self, runtime: Runtime):
        self._runtime = runtime
        self._verdicts: dict[access.Visit, asyncio.Task[bool]] = {}

    async def admit(self, request: web.BaseRequest) -> bool:
        """Raises a refusal, or says whether the Authorization header is Kandev's."""
        visit = self._visit(request)
        if visit not in self._verdicts:
            self._verdicts[visit] = asyncio.create_task(self._runtime.call(_admit, visit))
            asyncio.get_running_loop().call_later(REMEMBERED_SECONDS, self._verdicts.pop, visit)
        verdict = self._verdicts[visit]
        return verdict.result() if verdict.done() else await asyncio.shield(verdict)

    def _visit(self, request: web.BaseRequest) -> access.Visit:
        headers = request.headers
        origin = headers.get("Origin", "")
        # A page with the no-referrer policy posts its own forms from the origin "null".
        if origin == "null" and headers.get("Sec-Fetch-Site") == "same-origin":
            origin = f"http://{request.host}"
        return access.Visit(
            host=headers.get("Host", ""),
            authorization=headers.get("Authorization", ""),
            cookie=cookies.value(headers.get("Cookie", ""), access.cookie_name(self._runtime.port)),
            origin=origin,
            acts=request.method not in ("GET", "HEAD") or "Upgrade" in headers,
            secret=None,
        )


def _admit(visit: access.Visit) -> bool:
    access.admit(visit)
    return access.bears_token(visit.authorization)
