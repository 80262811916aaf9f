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
        headers = CIMultiDict({"Content-Security-Policy": f"frame-ancestors 'self' {parent}"})
        if self.port.inherited:
            headers.extend(self._clearing())
        return headers

    def _clearing(self) -> dict[str, str]:
        """Each browser drops what the port's last owner stored, once."""
        cleared = f"{COOKIE_PREFIX}port_{self.port.number}={self.port.lease}"
        if not self.navigates or cleared in self.request.headers.get("Cookie", ""):
            return {}
        return {
            "Clear-Site-Data": '"cache", "storage"',
            "Set-Cookie": f"{cleared}; Path=/; Max-Age=34560000; HttpOnly; SameSite=Lax",
        }
