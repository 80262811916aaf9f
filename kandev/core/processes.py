"""Child programs: what they inherit, and how they and their descendants end."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO

# The rest of the environment is the user's, and carries their keys and proxies to the child.
_PRIVATE = (
    "KANDEV_TOKEN",
    "KANDEV_DATABASE_URL",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "FLASK_RUN_FROM_CLI",
    "FLASK_APP",
)
# A shell costs next to nothing while it waits. Its input ends when Kandev closes it or dies.
_WATCHDOG = (
    *("/bin/sh", "-c", 'read child; read end; exec "$@" "$child"', "kandev-watchdog"),
    *(sys.executable, "-P", str(Path(__file__).with_name("watchdog.py"))),
)


def inherited_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _PRIVATE}


@asynccontextmanager
async def child_process(
    command: Sequence[str], *, folder: str, environment: Mapping[str, str], stderr: IO[bytes] | int
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Runs a program with piped input and output, and ends its whole tree with the block or with Kandev."""
    # In the name, so that the children of a Kandev which is itself such a child carry both marks.
    mark = f"KANDEV_CHILD_{os.urandom(8).hex()}"
    watchdog = await asyncio.create_subprocess_exec(
        *_WATCHDOG,
        mark,
        env=inherited_environment(),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        start_new_session=True,
    )
    assert watchdog.stdin
    process = None
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=folder,
            env={**inherited_environment(), "PWD": folder, **environment, mark: "1"},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
        watchdog.stdin.write(b"%d\n" % process.pid)
        yield process
    finally:
        watchdog.stdin.close()
        try:
            await asyncio.shield(_await_end(watchdog, process))
        finally:
            # Last: a child that exits at the end of its input would hide its descendants from the watchdog.
            # Its unread output would otherwise stay open past the event loop; asyncio has no public way.
            if process:
                process._transport.close()  # type: ignore[attr-defined]


async def _await_end(watchdog: asyncio.subprocess.Process, child: asyncio.subprocess.Process | None) -> None:
    failed = await watchdog.wait()
    if child is None:
        return
    if failed:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    with suppress(TimeoutError):
        async with asyncio.timeout(1):
            await child.wait()
