"""Finds servers by the processes that own their ports. Nothing is connected to, and no port is guessed."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from kandev.core.schemas import storable
from kandev.previews.addresses import is_loopback, port_of
from kandev.previews.ports import bindings

# Debuggers and reload channels, which run beside an app.
_NOT_APPS = {5678, 9229, 9230, 24678, 35729}
_PRINTED = re.compile(
    r"(https?)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})(?!\d)(/[\w./-]*)?"
)


@dataclass(frozen=True)
class Listening:
    url: str
    program: str


def in_folder(folder: Path) -> list[Listening]:
    return _listening(lambda process: Path(process.cwd()).is_relative_to(folder))


def started_by(leader: int) -> list[Listening]:
    """The session covers orphans; the walk covers descendants that began a session of their own."""
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(leader).children(recursive=True)
    return _listening(lambda process: process in descendants or os.getsid(process.pid) == leader)


def _listening(belongs: Callable[[psutil.Process], bool]) -> list[Listening]:
    found: dict[int, Listening] = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if belongs(process):
                found |= {port_of(url): Listening(url, _program(process)) for url in _urls(process)}
    return [found[port] for port in sorted(found) if port not in _NOT_APPS and not bindings().is_kandev(port)]


def _urls(process: psutil.Process) -> Iterator[str]:
    for connection in process.net_connections("tcp"):
        if connection.status == psutil.CONN_LISTEN and connection.laddr:
            host, port = connection.laddr
            if host in ("127.0.0.1", "::1", "0.0.0.0", "::"):
                yield f"http://localhost:{port}"
            elif is_loopback(host):
                yield f"http://{host}:{port}"


def _program(process: psutil.Process) -> str:
    """Such as "node vite". The other arguments could hold a credential."""
    program, *arguments = process.cmdline() or [process.name()]
    script = [word for word in arguments[:2] if word != "-m"][:1]
    return storable(" ".join(Path(word).name for word in [program, *script] if not word.startswith("-")))[:60]


def printed_urls(log: str) -> list[str]:
    """Those that a line calls "Local" come first: that is how front ends announce themselves."""
    lines = sorted(log.splitlines(), key=lambda line: "Local" not in line)
    found = (match for line in lines for match in _PRINTED.findall(line) if 0 < int(match[1]) < 2**16)
    return list(
        dict.fromkeys(f"{scheme}://localhost:{port}{path.rstrip('.')}" for scheme, port, path in found)
    )
