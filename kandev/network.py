"""Where this server listens, and where other devices can reach it."""

import ipaddress
import socket

import psutil

from kandev.core.access import host_name
from kandev.core.errors import Unavailable
from kandev.core.languages import gettext as _

# Bridges to containers and virtual machines, which no phone is on.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "bridge", "podman")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise Unavailable(
            _(
                "Cannot listen on %(host)s, port %(port)d: %(cause)s. Choose another with --host or --port.",
                host=host,
                port=port,
                cause=str(getattr(error, "strerror", error)).partition(" (")[0],
            )
        ) from error


def address(host: str, port: int) -> str:
    """Says `localhost` where it can, because an app's own cookies need that name."""
    name = "localhost" if host in ("127.0.0.1", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def origins_for_other_devices(listening_on: str, port: int, own_origin: str) -> list[str]:
    """The address by which this browser came, if it is not a local one, and then those of the networks."""
    everywhere = listening_on in ("0.0.0.0", "::")
    origins = [
        own_origin,
        *(address(host, port) for host in (_addresses() if everywhere else [listening_on])),
    ]
    return [origin for origin in dict.fromkeys(origins) if not _is_local(origin)]


def _addresses() -> list[str]:
    up = {
        name for name, stats in psutil.net_if_stats().items() if stats.isup and not name.startswith(_VIRTUAL)
    }
    found = [entry for name, entries in psutil.net_if_addrs().items() if name in up for entry in entries]
    return [entry.address for entry in found if entry.family == socket.AF_INET]


def _is_local(origin: str) -> bool:
    name = host_name(origin.partition("://")[2]).strip("[]")
    try:
        return ipaddress.ip_address(name).is_loopback or ipaddress.ip_address(name).is_link_local
    except ValueError:
        return name == "localhost"
