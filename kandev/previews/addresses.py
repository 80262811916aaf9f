"""Turns an address, as a program gives it or a person types it, into what to preview."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.previews import workspace
from kandev.previews.models import Kind

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|[0-9a-f:.]+")
_LEFT_AS_TYPED = "/?#[]@!$&'()*+,;=:%"


@dataclass(frozen=True)
class Address:
    kind: Kind
    target: str
    route: str


def from_typed(folder: Path, typed: str) -> Address:
    text = typed.strip()
    if text.startswith("file://"):
        return from_path(folder, unquote(re.sub(r"\Afile://[^/]*|[?#].*", "", text)))
    path = re.split(r"[?#]", text)[0]
    if workspace.is_html(path) and not _starts_with_host(folder, path):
        file = from_path(folder, path if workspace.holds(folder, path) else unquote(path))
        return Address(file.kind, file.target, file.route + quote(text[len(path) :], _LEFT_AS_TYPED))
    return from_url(text)


def _starts_with_host(folder: Path, path: str) -> bool:
    first, slash, _rest = path.partition("/")
    like_host = re.search(r"\w\.\w|:|\A\d+\Z|\Alocalhost\Z", first)
    return bool(slash and like_host) and not workspace.holds(folder, unquote(first))


def from_path(folder: Path, path: str) -> Address:
    file = workspace.html_file(folder, path)
    return Address(Kind.FILES, str(file.parent), quote(f"/{file}"))


def from_url(text: str) -> Address:
    parts = _split(text.strip())
    host = "localhost" if parts.hostname in ("0.0.0.0", "::") else str(parts.hostname)
    port = f":{parts.port}" if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]) else ""
    origin = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"
    route = parts._replace(scheme="", netloc="", path="").geturl()
    kind = Kind.APP if is_loopback(host) else Kind.REMOTE
    return Address(kind, origin, quote((parts.path or "/") + route, _LEFT_AS_TYPED))


def _split(text: str) -> SplitResult:
    url = re.sub(r"\A:?(\d+)(?=[/?#]|\Z)", r"localhost:\1", text)
    try:
        parts = urlsplit(url if "://" in re.split(r"[?#]", url)[0] else f"{_likely_scheme(url)}://{url}")
        if parts.scheme in _DEFAULT_PORTS and _HOST.fullmatch(parts.hostname or "") and parts.port != 0:
            if parts.username is not None:
                raise Invalid(
                    _("Leave the user name and password out of the address, and sign in on the page.")
                )
            return parts
    except ValueError:
        pass
    raise Invalid(
        _(
            "“%(text)s” is not a web address. Give a port such as 5173, an address such as "
            "localhost:3000/cart, or an HTML file in the task's folder.",
            text=text[:200],
        )
    )


def _likely_scheme(url: str) -> str:
    parts = urlsplit(f"//{url}")
    return "http" if parts.port or is_loopback(parts.hostname or "") else "https"


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to can change after the check."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def port_of(origin: str) -> int:
    parts = urlsplit(origin)
    return parts.port or _DEFAULT_PORTS[parts.scheme]
