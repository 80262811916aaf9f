"""A command asks the server to end its agents, dev servers and previews. They start anew once it is done.

Each side speaks by holding a file's lock, so neither is left waiting for one that died.
"""

import asyncio
import fcntl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kandev.core.files import is_locked, locking
from kandev.core.locks import lock_in_home

POLL_SECONDS = 0.25
WAIT_SECONDS = 30


@contextmanager
def server_paused() -> Iterator[bool]:
    """Whether the server did pause. An older release never does, nor one with another home."""
    asking, paused = _files()
    if not paused.exists():
        yield False
        return
    with locking(asking):
        deadline = time.monotonic() + WAIT_SECONDS
        while not (granted := is_locked(paused)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 5)
        yield granted


def offer() -> None:
    # A server must start on a full disk too.
    with suppress(OSError):
        for file in _files():
            file.touch(0o600)


def is_asked_for() -> bool:
    # The file may be missing, and the server's services must not end over that.
    with suppress(OSError):
        return is_locked(_files()[0])
    return False


async def grant() -> None:
    """Returns when the command is done."""
    asking, paused = _files()
    with ExitStack() as held, locking(paused):
        while True:
            try:
                # Until this answer is withdrawn, so that the next command cannot take it for its own.
                held.enter_context(locking(asking, fcntl.LOCK_SH | fcntl.LOCK_NB))
                return
            except BlockingIOError:
                await asyncio.sleep(POLL_SECONDS)


def _files() -> tuple[Path, Path]:
    return lock_in_home("pause"), lock_in_home("paused")
