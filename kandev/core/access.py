"""The one guard of pages, API, socket and preview listeners. It denies by default."""

import ipaddress
import re
import socket
from dataclasses import dataclass

from kandev.core import logins
from kandev.core.errors import Forbidden, Unauthorized
from kandev.core.languages import gettext as _
from kandev.core.schemas import excerpt
from kandev.core.settings import settings

# Every Kandev on a host name uses this prefix, and cookies ignore ports.
COOKIE_PREFIX = "kandev_login_"


@dataclass(frozen=True)
class Visit:
    host: str
    authorization: str
    cookie: str
    origin: str
    # A write or a socket: something that another page could make the browser do.
    acts: bool
    # None where the page cannot know the login's secret, which is so in previews.
    secret: str | None


def cookie_name(server_port: int) -> str:
    return f"{COOKIE_PREFIX}{server_port}"


def admit(visit: Visit) -> None:
    require_allowed_host(visit.host)
    if bears_token(visit.authorization):
        return
    if not logins.is_logged_in(visit.cookie):
        raise Unauthorized(_("Log in first, or send the token that `kandev token` prints as a bearer token."))
    if visit.acts:
        require_own_origin(visit.origin, visit.host)
        if not logins.is_logged_in(visit.cookie, visit.secret):
            raise Unauthorized(_("This browser has lost its login. Log in again."))


def require_allowed_host(host: str) -> None:
    """Refuses names that someone else could point at this machine."""
    name = host_name(host)
    machine = socket.gethostname().lower()
    if name in {"localhost", machine, f"{machine.partition('.')[0]}.local", *settings().allowed_hosts}:
        return
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        raise Forbidden(
            _(
                "Kandev does not answer to the name “%(name)s”. Add it to KANDEV_ALLOWED_HOSTS.",
                name=excerpt(name),
            )
        ) from None


def require_own_origin(origin: str, host: str) -> None:
    if origin not in (f"http://{host}", f"https://{host}"):
        raise Forbidden(_("The request came from another page, so Kandev refused it."))


def bears_token(authorization: str) -> bool:
    scheme, _space, value = authorization.partition(" ")
    return scheme.lower() == "bearer" and logins.is_token(value.strip())


def host_name(host: str) -> str:
    """A Host header without its port; an IPv6 address keeps its brackets."""
    return re.sub(r":\d*\Z", "", host).lower()
