"""The files in `static/`, each read and compressed once, for Kandev's pages and for previews."""

import gzip
from collections.abc import Callable
from functools import cache, partial

import brotli

from kandev import __version__
from kandev.core.schemas import fingerprint
from kandev.core.settings import ROOT

FOLDER = ROOT / "static"
STYLESHEET = "app.css"
# Browsers offer Brotli only to localhost and over HTTPS.
PACKERS: dict[str, Callable[[bytes], bytes]] = {
    "br": partial(brotli.compress, quality=10),
    "gzip": gzip.compress,
    "identity": bytes,
}


def exists(name: str) -> bool:
    """By the list of files, so that no name can lead out of the folder."""
    return name == STYLESHEET or name in _modified()


@cache
def stamp() -> str:
    """Changes with any of the files."""
    return fingerprint([__version__, _modified()])[:8]


@cache
def _modified() -> dict[str, int]:
    return {str(file.relative_to(FOLDER)): file.stat().st_mtime_ns for file in FOLDER.rglob("*.*")}


@cache
def packed(name: str, encoding: str) -> bytes:
    # One stylesheet, one request. The tokens come first, because they put the cascade layers in order.
    styles = sorted(FOLDER.glob("css/*.css"), key=lambda file: (file.name != "tokens.css", file.name))
    files = styles if name == STYLESHEET else [FOLDER / name]
    return PACKERS[encoding](b"".join(file.read_bytes() for file in files))
