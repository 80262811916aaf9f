"""Ends a child and all that it started. This is a program of its own, so that it also works after a crash.

Its arguments are the variable that marks the child's environment, and the child's id if it got one.
"""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

GRACE_SECONDS = 2


def end_tree(mark: str, leader: int | None) -> None:
    members: set[psutil.Process] = set()
    for request in (signal.SIGTERM, signal.SIGKILL):
        members |= _find(mark, leader)
        if not members:
            return
        for member in members:
            with suppress(psutil.Error):
                member.send_signal(request)
        deadline = time.monotonic() + GRACE_SECONDS
        while (members := set(filter(_is_alive, members))) and time.monotonic() < deadline:
            time.sleep(0.01)


def _find(mark: str, leader: int | None) -> set[psutil.Process]:
    """A descendant may leave the session, lose its parent or clear its environment, but rarely all three."""
    members = {process for process in psutil.process_iter() if _belongs(process, mark, leader)}
    for member in members.copy():
        with suppress(psutil.Error):
            members.update(member.children(recursive=True))
    return members


def _belongs(process: psutil.Process, mark: str, leader: int | None) -> bool:
    try:
        return os.getsid(process.pid) == leader or mark in process.environ()
    except (OSError, psutil.Error):
        return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    end_tree(sys.argv[1], int(sys.argv[2]) if sys.argv[2] else None)
