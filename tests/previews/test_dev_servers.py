import json
import shlex
import sys

import psutil
import pytest

from kandev.previews.dev_servers.commands import suggestions
from tests.support.apps import App, free_port, is_listening
from tests.support.client import TOKEN, Task, eventually, ok, refusal

PYTHON = shlex.quote(sys.executable)
SERVER = (sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port}")
VITE = json.dumps({"scripts": {"build": "x", "start": "x", "dev": "vite"}, "devDependencies": {"vite": "8"}})


def run(task, command):
    ok(task.request("POST", "/dev_server", {"command": command}), 201)


def reported(task, field):
    return eventually(lambda: ok(task.request("GET", "/dev_server"))[field])


def reaches(task, state):
    eventually(lambda: reported(task, "state") == state)
    return ok(task.request("GET", "/dev_server"))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"package.json": VITE}, ["npm install && npm run dev"]),
        ({"package.json": VITE, "node_modules/a/package.json": VITE, "yarn.lock": ""}, ["yarn run dev"]),
        (
            {"my ui/package.json": VITE, "pnpm-lock.yaml": "", "node_modules/a": ""},
            ["cd './my ui' && pnpm run dev"],
        ),
        ({"package.json": '{"packageManager": "rm@1", "scripts": {"start": ""}}'}, ["npm run start"]),
        ({"package.json": '{"scripts": [1'}, []),
        ({"manage.py": "", ".venv/bin/python": ""}, [".venv/bin/python manage.py runserver"]),
        (
            {"app.py": "app = Flask(__name__)", "uv.lock": ""},
            ["uv run python -m flask --app app run --debug"],
        ),
        (
            {"main.py": "api = FastAPI()", "compose.yaml": ""},
            ["python3 -m uvicorn main:api --reload", "docker compose up"],
        ),
    ],
)
def test_the_command_is_suggested_from_the_project(workspace, files, commands):
    for name, text in files.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(text)
    assert suggestions(workspace) == commands


@pytest.mark.slow
def test_only_servers_that_run_from_the_tasks_folder_are_offered(serve, run_app, workspace, tmp_path):
    for name in ("b.html", "index.html", ".hidden.html", "node_modules/a.html", "site/a.html"):
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).touch()
    (tmp_path / "shop-2").mkdir()
    # Kandev itself runs from the folder here, as it does after `kandev serve .`.
    task, own, neighbour = serve().new_task(), run_app(*SERVER), App(SERVER, tmp_path / "shop-2")
    ok(task.request("POST", "/previews", {"url": own.url}))
    neighbour.start()
    try:
        offers = ok(task.request("GET", "/previews/offers"))
    finally:
        neighbour.stop()
    assert [(found["url"], found["program"].split()[1]) for found in offers["servers"]] == [
        (own.url, "http.server")
    ]
    assert offers["pages"] == ["index.html", "b.html", "site/a.html"]


def test_the_commands_own_port_is_found_though_its_log_names_another_first(task, upstream):
    port = free_port()
    run(task, f"echo 'Local: {upstream.url}/'; {PYTHON} -m http.server --bind 127.0.0.1 {port}")
    assert reported(task, "url") == f"http://localhost:{port}/"
    assert refusal(task.request("POST", "/dev_server", {"command": "true"})) == (409, "conflict")


@pytest.mark.slow
def test_the_port_of_a_silent_server_is_found(task):
    port = free_port()
    run(task, f"{PYTHON} -m http.server --bind 127.0.0.1 {port} >/dev/null")
    assert reported(task, "url") == f"http://localhost:{port}"


def test_a_failure_leaves_its_code_and_a_readable_log(task):
    run(task, r"seq 99999; printf '1%%\r100%%\r\n\033[31mbad \377\0\033[0m\n' >&2; exit 3")
    ended = reaches(task, "exited")
    assert ended["exit_code"] == 3
    assert ended["log"].endswith("99999\n100%\nbad \ufffd\ufffd\n")
    assert len(ended["log"]) <= 16 * 1024


def test_an_empty_command_and_a_needless_stop_are_refused(task):
    assert refusal(task.request("POST", "/dev_server", {"command": " "})) == (400, "validation_error")
    assert refusal(task.request("DELETE", "/dev_server")) == (404, "not_found")


@pytest.mark.parametrize("path", ["/dev_server", ""], ids=["stopping", "deleting the task"])
@pytest.mark.slow
def test_the_whole_process_tree_ends(task, path):
    stubborn = "import os, signal as s; os.setsid(); s.signal(15, s.SIG_IGN); print(os.getpid()); s.pause()"
    run(task, f"(sleep 99 & echo $!); {PYTHON} -c '{stubborn}' & wait")
    pids = eventually(lambda: len(found := reported(task, "log").split()) == 2 and found)
    ok(task.request("DELETE", path), 204)
    eventually(lambda: all(is_gone(int(pid)) for pid in pids))
    assert not path or reaches(task, "stopped")


@pytest.mark.slow
def test_a_dev_server_lacks_the_token_ends_with_kandev_and_stays_stopped(serve):
    first, port = serve(), free_port()
    task = first.new_task()
    run(task, f'echo "token=$KANDEV_TOKEN."; {PYTHON} -m http.server --bind 127.0.0.1 {port}')
    reported(task, "url")
    first.process.terminate()
    first.process.wait(20)
    assert not is_listening(port)
    log = reaches(Task(serve(), task.id), "stopped")["log"]
    assert "token=." in log
    assert TOKEN not in log
