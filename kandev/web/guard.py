"""Applies the access guard to every request, and the protective headers to every answer."""

from flask import Flask, Response, current_app, request

from kandev.api.operations import operation_of
from kandev.core import access
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.requests import require_whole
from kandev.core.runtime import runtime
from kandev.core.schemas import KIB, MAX_JSON_BYTES

OPEN_ENDPOINTS = {"static", "healthz", "login.new", "login.create"}
MAX_LOGIN_BYTES = 64 * KIB
SECRET_HEADER = "X-Kandev-Secret"
# A page cannot put headers on a socket, so it offers its secret as a second protocol.
SOCKET_PROTOCOL = "kandev"
_SECRET_PROTOCOL = "secret."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "connect-src 'self'; frame-src http: https:; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def install(app: Flask) -> None:
    app.add_url_rule("/healthz", "healthz", lambda: {"status": "ok"})
    app.before_request(_guard)
    app.after_request(_protect)


def _guard() -> None:
    access.require_allowed_host(request.host)
    if "\0" in request.path or any("\0" in value for value in request.args.values()):
        raise Invalid(_("The address holds a NUL character."))
    if request.endpoint not in OPEN_ENDPOINTS and not is_login_link():
        admit()
    if request.method not in ("GET", "HEAD") and not _is_upload():
        require_whole(MAX_LOGIN_BYTES if request.endpoint in OPEN_ENDPOINTS else MAX_JSON_BYTES)


def _is_upload() -> bool:
    """Its route has a limit of its own."""
    described = operation_of(current_app.view_functions.get(request.endpoint or ""))
    return bool(described and described.upload) and request.mimetype == "multipart/form-data"


def is_login_link() -> bool:
    """Such a request never reaches its page: the login answers it."""
    return "token" in request.args and wants_page()


def admit() -> None:
    protocols = [name.strip() for name in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]
    offered = [name.removeprefix(_SECRET_PROTOCOL) for name in protocols if name.startswith(_SECRET_PROTOCOL)]
    visit = access.Visit(
        host=request.host,
        authorization=request.headers.get("Authorization", ""),
        cookie=request.cookies.get(cookie_name(), ""),
        origin=request.headers.get("Origin", ""),
        acts=request.method not in ("GET", "HEAD") or "Upgrade" in request.headers,
        secret=offered[0] if offered else request.headers.get(SECRET_HEADER, ""),
    )
    access.admit(visit)


def cookie_name() -> str:
    return access.cookie_name(runtime().port)


def wants_page() -> bool:
    """Whether a person went to this address, and not a script."""
    by_script = "HX-Request" in request.headers or request.path.startswith(("/api/", "/ws"))
    return request.method in ("GET", "HEAD") and not by_script


def _protect(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
