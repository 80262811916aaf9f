"""One request to a listener, and the origins that follow from the name that the browser used."""

from dataclasses import dataclass

from aiohttp import web
from multidict import CIMultiDict

from kandev.core.access import COOKIE_PREFIX, host_name
from kandev.previews.models import Port


@dataclass
class PageVisit:
    request: web.BaseRequest
    port: Port
    server_port: int
    bears_token: bool = False

    @property
    def scheme(self) -> str:
        return "https" if self.request.headers.get("X-Forwarded-Proto") == "https" else "http"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.request.host}"

    @property
    def parent_origin(self) -> str:
        return f"{self.scheme}://{host_name(self.request.host)}:{self.server_port}"

    @property
    def navigates(self) -> bool:
        # Over plain HTTP on a network, browsers send no Sec-Fetch headers.
        headers = self.request.headers
        return headers.get("Sec-Fetch-Mode") == "navigate" or "Upgrade-Insecure-Requests" in headers

    def own_headers(self) -> CIMultiDict[str]:
        """What every answer carries, whoever wrote it."""
        # A policy has no way to name an IPv6 address.
        parent = f"{self.scheme}://*:{self.server_port}" if "[" in self.request.host else self.parent_origin
        return CIMultiDict({"Content-Security-Policy": f"frame-ancestors 'self' {parent}"})

    @property
    def cleared_mark(self) -> str:
        """A cookie which says that this browser has dropped what the port's last owner stored."""
        return f"{COOKIE_PREFIX}port_{self.port.number}={self.port.lease}"

    @property
    def must_clear(self) -> bool:
        request = self.request
        arrives = self.port.inherited and self.navigates and request.method == "GET"
        return arrives and self.cleared_mark not in request.headers.get("Cookie", "")
