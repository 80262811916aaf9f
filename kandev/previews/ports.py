"""Binds each site to its port. A bound socket queues visitors until the runtime serves it."""

import errno
import logging
import socket
import threading
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa
from flask import current_app

from kandev import network
from kandev.core.changes import watchers
from kandev.core.database import db, now, transaction
from kandev.core.errors import Invalid, KandevError, Unavailable
from kandev.core.faults import StorageFault
from kandev.core.languages import gettext as _
from kandev.core.runtime import runtime
from kandev.core.settings import settings
from kandev.previews.addresses import port_of
from kandev.previews.models import Kind, Port, Preview, Site

log = logging.getLogger(__name__)

DEFAULT_COUNT = 50
_BLOCKED_BY_BROWSERS = {1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6679, 6697, 10080}
_BLOCKED_BY_BROWSERS |= set(range(6665, 6670))


@dataclass(frozen=True)
class Binding:
    port: Port
    socket: socket.socket


class Bindings:
    def __init__(self) -> None:
        self._bound: dict[Site, Binding] = {}
        self._lock = threading.RLock()

    def bind(self, site: Site) -> None:
        with self._lock:
            if site in self._bound:
                return
            if site.kind == Kind.APP and self.is_kandev(port_of(site.target)):
                raise Invalid(_("That port is Kandev's own. Give the address on which your app listens."))
            self._bound[site] = _bind_first_free(site)
        # The runtime has a socket to serve, though no preview has changed.
        watchers().wake_all()

    def settle(self, served: Collection[Site]) -> dict[Site, Binding]:
        """Binds the sites that have previews, and frees the others unless they are still being served."""
        with self._lock:
            wanted = wanted_sites()
            self.free(set(self._bound) - wanted - set(served))
            for site in wanted:
                try:
                    self.bind(site)
                except StorageFault:
                    raise
                except KandevError as error:
                    log.warning("event=preview.listen target=%s outcome=%s", site.target, error.code)
            return dict(self._bound)

    def free(self, sites: Collection[Site] | None = None) -> None:
        with self._lock:
            for site in list(self._bound if sites is None else sites):
                self._bound.pop(site).socket.close()

    def port(self, site: Site) -> int | None:
        binding = self._bound.get(site)
        return binding.port.number if binding else None

    def is_kandev(self, port: int) -> bool:
        return port == runtime().port or port in map(self.port, self._bound.copy())


def bindings() -> Bindings:
    found: Bindings = current_app.extensions.setdefault("kandev.preview_ports", Bindings())
    return found


def wanted_sites() -> set[Site]:
    return {
        preview.site for preview in db.session.scalars(sa.select(Preview).where(Preview.kind != Kind.REMOTE))
    }


def _bind_first_free(site: Site) -> Binding:
    for number in _candidates(site):
        if listening := _listen(runtime().host, number):
            return Binding(_assign(site, number), listening)
    ports = range_beside(runtime().port)
    raise Unavailable(
        _(
            "No port from %(first)d to %(last)d is free. Close a preview, or widen KANDEV_PREVIEW_PORTS.",
            first=ports[0],
            last=ports[-1],
        )
    )


def _candidates(site: Site) -> list[int]:
    """The site's own port, then those that nobody has had, then those that have been idle longest."""
    known = {port.number: port.site for port in db.session.scalars(sa.select(Port).order_by(Port.bound_at))}
    wanted, ports = wanted_sites(), range_beside(runtime().port)
    own = [
        number for number in known if known[number] == site and number in (settings().preview_ports or known)
    ]
    unused = [number for number in ports if number not in known]
    idle = [number for number in known if number in ports and known[number] not in wanted]
    # An app that is down must find its port free, and a proxy must not lead to itself.
    apps = {port_of(other.target) for other in wanted if other.kind == Kind.APP}
    return [number for number in own + unused + idle if number not in apps | _BLOCKED_BY_BROWSERS]


def range_beside(server: int) -> range:
    first = server + 1 if server + DEFAULT_COUNT < 2**16 else server - DEFAULT_COUNT
    return settings().preview_ports or range(first, first + DEFAULT_COUNT)


def _listen(host: str, port: int) -> socket.socket | None:
    if _is_taken_on_ipv6(port):
        return None
    try:
        return network.listen(host, port)
    except Unavailable:
        return None


def _is_taken_on_ipv6(port: int) -> bool:
    """Browsers try `localhost` there first, and would reach the other program."""
    try:
        socket.create_server(("::1", port), family=socket.AF_INET6).close()
    except OSError as error:
        return error.errno == errno.EADDRINUSE
    return False


def _assign(site: Site, number: int) -> Port:
    with transaction():
        port = db.session.get(Port, number)
        if port and port.site == site:
            port.bound_at = now()
        else:
            own = sa.and_(Port.folder == site.folder, Port.kind == site.kind, Port.target == site.target)
            # The port that the site leaves keeps its row, because browsers keep its storage.
            db.session.execute(sa.update(Port).where(own).values(folder=""))
            db.session.execute(sa.delete(Port).where(Port.number == number))
            port = Port(number=number, inherited=port is not None, **vars(site))
            db.session.add(port)
    db.session.expunge(port)
    return port
