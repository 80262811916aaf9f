"""Child programs: what they inherit, and how they and their descendants end."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO

import psutil

# The rest of the environment is the user's, and carries their keys and proxies to the child.
_PRIVATE = (
    "KANDEV_TOKEN",
    "KANDEV_DATABASE_URL",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "FLASK_RUN_FROM_CLI",
    "FLASK_APP",
)
_GRACE_SECONDS = 2


def inherited_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _PRIVATE}


@asynccontextmanager
async def child_process(
    command: Sequence[str], *, folder: str, environment: Mapping[str, str], stderr: IO[bytes] | int
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Runs a program with piped input and output, and ends its whole tree with the block."""
    process = await asyncio.create_subprocess_exec(
        *command,
        cwd=folder,
        env={**inherited_environment(), "PWD": folder, **environment},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        await asyncio.shield(_end_tree(process))


async def _end_tree(process: asyncio.subprocess.Process) -> None:
    # The group covers orphans; the walk covers descendants that started a group of their own.
    descendants: list[psutil.Process] = []
    with suppress(psutil.Error):
        if process.returncode is None:
            descendants = psutil.Process(process.pid).children(recursive=True)
    for request in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, request)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.send_signal(request)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _GRACE_SECONDS)
