"""The sample apps of tests/apps, each copied into the workspace and run by its own dev server."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.client import eventually

APPS = Path(__file__).parents[1] / "apps"
PACKAGES = Path(__file__).parents[2] / "node_modules"
VITE = ("node_modules/.bin/vite", "--port", "{port}", "--strictPort")
QUIET = {
    "NEXT_TELEMETRY_DISABLED": "1",
    "ASTRO_TELEMETRY_DISABLED": "1",
    "ASTRO_DISABLE_UPDATE_CHECK": "true",
}


def free_port():
    """Below those that the system gives to outgoing connections, so that it stays free."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", 20_000 + secrets.randbelow(12_000))) as probe,
        ):
            return probe.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("localhost", port)):
        return True
    return False


def copy_app(name, workspace):
    shutil.copytree(APPS / name, workspace, dirs_exist_ok=True)
    if name.startswith("vite"):
        (workspace / "node_modules").symlink_to(PACKAGES)
    elif (workspace / "package.json").exists():
        _install_large_packages(workspace)


def _install_large_packages(workspace):
    """Next.js and Astro refuse packages that a link leads to, outside the project."""
    packages = APPS / "node_modules"
    assert packages.is_dir(), "run `npm ci --prefix tests/apps`"
    copy = os.link if packages.stat().st_dev == workspace.stat().st_dev else shutil.copy
    shutil.copytree(packages, workspace / "node_modules", symlinks=True, copy_function=copy)


class App:
    """A dev server. `{port}` in its command is its port, which it keeps when it starts again."""

    def __init__(self, command, folder):
        self.port = free_port()
        self.url = f"http://localhost:{self.port}"
        self._command = [part.format(port=self.port) for part in command]
        self._folder = folder

    def start(self):
        self._process = subprocess.Popen(
            self._command,
            cwd=self._folder,
            env=os.environ | QUIET,
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        eventually(lambda: self._process.poll() is not None or is_listening(self.port), 90)
        assert self._process.poll() is None, f"{self._command} ended"

    def stop(self):
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.communicate()


@pytest.fixture
def run_app(workspace):
    """`run_app(*command)` starts a server in the workspace and returns its `App`."""
    apps = []

    def run(*command):
        apps.append(App(command, workspace))
        apps[-1].start()
        return apps[-1]

    yield run
    for app in apps:
        app.stop()


@pytest.fixture
def vite_react(workspace, run_app):
    """The URL of a running shop with the routes `/` and `/cart`."""
    copy_app("vite-react", workspace)
    return run_app(*VITE).url
