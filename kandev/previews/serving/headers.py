"""Translates headers, so that the app sees a visitor on its own origin and the browser stays on ours."""

import re

from multidict import CIMultiDict, CIMultiDictProxy

from kandev.previews.addresses import port_of
from kandev.previews.serving import cookies, policy
from kandev.previews.serving.visits import PageVisit

_HOP_BY_HOP = {
    "connection",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}
_NOT_FOR_APP = _HOP_BY_HOP | {"host", "expect", "forwarded", "proxy-authorization", "x-kandev-secret"}
_OF_ONE_HOP = re.compile(r"^(?:x-forwarded-|sec-websocket-).*", re.IGNORECASE | re.MULTILINE)
# The last two would apply to the whole host name, and so to Kandev.
_NOT_FOR_BROWSER = _HOP_BY_HOP | {"x-frame-options", "strict-transport-security", "alt-svc"}
_HOLD_ADDRESSES = {
    "location",
    "content-location",
    "refresh",
    "link",
    "access-control-allow-origin",
    "hx-redirect",
    "hx-location",
    "x-inertia-location",
    "x-action-redirect",
}


def for_app(visit: PageVisit) -> CIMultiDict[str]:
    headers = _except(visit.request.headers, _NOT_FOR_APP)
    # Most of a browser's headers pass as they are, and so cost no step here.
    for name in _OF_ONE_HOP.findall("\n".join(headers)):
        headers.popall(name, None)
    if visit.bears_token:
        del headers["Authorization"]
    if cookie := cookies.for_app("; ".join(headers.popall("Cookie", ()))):
        headers["Cookie"] = cookie
    own = visit.origin
    for name in ("Origin", "Referer"):
        if f"{headers.get(name)}/".startswith(f"{own}/"):
            headers[name] = visit.port.target + headers[name].removeprefix(own)
    return headers


def for_edited_page(visit: PageVisit, from_app: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    """Without what described the app's own bytes."""
    headers = for_browser(visit, from_app)
    for name in ("Content-Length", "Content-Encoding", "Accept-Ranges"):
        headers.popall(name, None)
    if headers.get("ETag", "").startswith('"'):
        headers["ETag"] = f"W/{headers['ETag']}"
    return headers


def for_browser(visit: PageVisit, from_app: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    headers: CIMultiDict[str] = CIMultiDict()
    for name, value in _except(from_app, _NOT_FOR_BROWSER).items():
        if translated := _translated(visit, name.lower(), value):
            headers.add(name, translated)
    headers.extend(visit.own_headers())
    return headers


def _except(headers: CIMultiDictProxy[str], dropped: set[str]) -> CIMultiDict[str]:
    kept = [pair for pair in headers.items() if pair[0].lower() not in dropped]
    if "".join(headers.values()).isascii():
        return CIMultiDict(kept)
    return CIMultiDict((name, _as_utf8(value)) for name, value in kept)


def _as_utf8(value: str) -> str:
    """aiohttp writes only UTF-8, so bytes that are not become the Latin-1 that they most likely were."""
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), value)


def _translated(visit: PageVisit, name: str, value: str) -> str | None:
    match name:
        case "set-cookie":
            return cookies.for_browser(value)
        case "content-security-policy" | "content-security-policy-report-only":
            return policy.relaxed(value, visit)
        case "clear-site-data":
            # Clearing cookies would log the browser out of Kandev.
            kinds = re.findall(r'"[^"]*"', value.replace('"*"', '"cache", "storage"'))
            return ", ".join(kind for kind in kinds if kind != '"cookies"')
        case "referrer-policy" if value == "no-referrer":
            # It tells other sites as little, and lets the guard see where a form came from.
            return "same-origin"
    return _on_own_origin(value, visit.port.target, visit.origin) if name in _HOLD_ADDRESSES else value


def _on_own_origin(value: str, target: str, origin: str) -> str:
    """An app may call itself by any loopback name."""
    aliases = rf"(?:https?:)?//(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):{port_of(target)}"
    return re.sub(rf"(?:\A|(?<=[<\s])|(?<=url=))(?:{re.escape(target)}|{aliases})(?![\w.:@-])", origin, value)
