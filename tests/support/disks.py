"""A small disk that really fills up: a tmpfs in a mount namespace of its own."""

import errno
import shutil
import subprocess
from pathlib import Path

import pytest

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


class Disk:
    def __init__(self, folder, holder):
        self.folder = folder
        # Only a program that is started with this prefix finds the disk at `folder`.
        self.enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        self.from_outside = Path(f"/proc/{holder}/root{folder}")

    def fill(self, leaving=0):
        with (self.from_outside / "kandev.filler").open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            filler.truncate(filler.tell() - leaving)

    def free(self):
        (self.from_outside / "kandev.filler").unlink()


@pytest.fixture
def small_disk():
    """`small_disk(folder)` mounts one there."""
    if not (shutil.which("unshare") and shutil.which("nsenter")) or subprocess.call([*OWN_MOUNTS, "true"]):
        pytest.skip("this system does not allow the mount namespace in which a disk is filled")
    holders = []

    def mount(folder, megabytes=8):
        folder.mkdir(exist_ok=True)
        script = f'mount -t tmpfs -o size={megabytes}m,mode=700 none "$0" && echo mounted && exec cat'
        command = [*OWN_MOUNTS, "sh", "-c", script, folder]
        holders.append(holder := subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert holder.stdout.readline() == b"mounted\n"
        return Disk(folder, holder.pid)

    yield mount
    for holder in holders:
        holder.communicate()
