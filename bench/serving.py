"""The server that benchmarks measure: `kandev serve` on a new home."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from platformdirs import user_cache_path

from kandev.core.settings import Settings
from kandev.server import create_app
from tests.support.client import TOKEN, Client


@contextmanager
def served(folder=None, command="serve", **settings):
    """The client and the server's process. Without a folder, in a temporary one."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        (workspace := folder / "shop").mkdir(exist_ok=True)
        (workspace / ".env").write_text("PORT=3000\nDB_PASSWORD=correct-horse-42\n")
        environment = _environment(folder) | settings
        arguments = [sys.executable, "-m", "kandev", command, "--port", "0", "--no-open"]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(arguments, cwd=workspace, env=os.environ | environment, **options) as process:
            try:
                link = process.stdout.readline()
                assert link, "the server did not start"
                yield (
                    Client(f"http://{urlsplit(link).netloc}", environment, workspace),
                    psutil.Process(process.pid),
                )
            finally:
                process.terminate()


def _environment(folder):
    """Without this machine's logins and agent history, but with its cache of the scanner's rules."""
    (programs := folder / "programs").mkdir(exist_ok=True)
    (programs / "gh").write_text("#!/bin/sh\nexit 1\n")
    (programs / "gh").chmod(0o700)
    unset = ["KANDEV_DATABASE_URL", "GH_TOKEN", "GITHUB_TOKEN"]
    unset += ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"]
    return dict.fromkeys(unset, "") | {
        "KANDEV_HOME": str(folder / "home"),
        "KANDEV_TOKEN": TOKEN,
        "HOME": str(folder),
        "XDG_CACHE_HOME": str(user_cache_path()),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }


def app_beside(client):
    """For writing many rows straight into the server's database."""
    return create_app(Settings.from_environment(client.environment))


def processes(server):
    """gunicorn and its worker, without the agents."""
    return [server, *server.children()]


def memory_mib(server):
    return sum(process.memory_full_info().pss for process in processes(server)) / 2**20


def cpu_ms(server):
    return sum(sum(process.cpu_times()[:2]) for process in processes(server)) * 1000
