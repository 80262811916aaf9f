"""Real servers on loopback: `kandev` in this process, as `flask run` serves it, and `serve` as a program."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from jinja2 import FileSystemBytecodeCache
from werkzeug.serving import make_server

from kandev.core.database import db
from kandev.core.settings import Settings
from kandev.server import create_app
from tests.support.client import TOKEN, Client, ok


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    return tmp_path / "home"


@pytest.fixture
def environment(home, database_url):
    """Kandev's settings. Override this fixture to add some."""
    return {"KANDEV_HOME": str(home), "KANDEV_DATABASE_URL": database_url, "KANDEV_TOKEN": TOKEN}


@pytest.fixture
def app(environment, tmp_path_factory):
    app = create_app(Settings.from_environment(environment))
    # Each test has a new home, and would compile every template again.
    app.jinja_env.bytecode_cache = FileSystemBytecodeCache(str(tmp_path_factory.getbasetemp()))
    yield app
    with app.app_context():
        db.engine.dispose()


@pytest.fixture
def kandev(app, environment, workspace):
    with serving(app, environment, workspace) as client:
        yield client


@contextmanager
def serving(app, environment, workspace):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    client = Client(f"http://localhost:{server.port}", environment, workspace)
    try:
        ok(client.page("/healthz"))
        yield client
    finally:
        if runtime := app.extensions.get("kandev.runtime"):
            runtime.stop()
        server.shutdown()


@contextmanager
def running(environment, workspace):
    """As `kandev`, for a test that starts and stops servers."""
    app = create_app(Settings.from_environment(environment))
    try:
        with serving(app, environment, workspace) as client:
            yield client
    finally:
        with app.app_context():
            db.engine.dispose()


@pytest.fixture
def task(kandev):
    return kandev.new_task()


@pytest.fixture
def session(task):
    """A hand-off session."""
    return task.new_session()


@pytest.fixture
def serve(environment, workspace):
    """Starts `kandev serve`, or another command that prints a login link. See `process` and `link`."""
    processes = []

    def start(*arguments, port=0, program=(sys.executable, "-m", "kandev")):
        command = [*program, *(arguments or ["serve"]), "--port", str(port), "--no-open"]
        process = subprocess.Popen(
            command,
            cwd=workspace,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        processes.append(process)
        link = process.stdout.readline().strip()
        assert link, "the server did not start"
        client = Client(f"http://{urlsplit(link).netloc}", environment, workspace)
        client.process, client.link, client.port = process, link, urlsplit(link).port
        return client

    yield start
    for process in processes:
        process.terminate()
        process.communicate(timeout=20)
