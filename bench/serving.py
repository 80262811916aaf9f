"""The server that benchmarks measure: `kandev serve` on a new home."""

import os
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil

from tests.support.client import TOKEN, Client


@contextmanager
def served(folder):
    (workspace := folder / "shop").mkdir(exist_ok=True)
    (workspace / ".env").write_text("PORT=3000\nDB_PASSWORD=correct-horse-42\n")
    environment = {"KANDEV_HOME": str(folder / "home"), "KANDEV_TOKEN": TOKEN, "KANDEV_DATABASE_URL": ""}
    command = [sys.executable, "-m", "kandev", "serve", "--port", "0", "--no-open"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=workspace, env=os.environ | environment, **options) as process:
        try:
            url = f"http://{urlsplit(process.stdout.readline()).netloc}"
            yield Client(url, environment, workspace), psutil.Process(process.pid)
        finally:
            process.terminate()
