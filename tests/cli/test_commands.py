import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import psutil
import pytest
import requests

from kandev.cli import main
from kandev.core.settings import ROOT
from tests.core.released.folder import TRANSCRIPT
from tests.support import captures
from tests.support.client import TOKEN, Client, eventually, ok
from tests.support.commands import succeeds

FLASK = (sys.executable, "-m", "flask", "--app", str(ROOT / "app.py"))


def assert_fails_in_one_line(result, cause):
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


def test_serve_prints_a_link_that_logs_in_and_offers_the_folder(serve, workspace):
    server = serve("serve", ".")
    assert server.link.startswith(f"http://localhost:{server.port}/?token=")
    assert f'value="{workspace}"' in requests.Session().get(server.link).text
    assert requests.Session().get(server.link).status_code == 401


def test_a_second_server_says_where_the_first_is(serve):
    server = serve()
    assert_fails_in_one_line(server.command("serve", "--port", "0", "--no-open"), server.url)


def test_a_busy_port_is_named(environment, workspace):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = str(other.getsockname()[1])
        assert_fails_in_one_line(Client("", environment, workspace).command("serve", "--port", port), port)


@pytest.mark.parametrize(
    ("name", "value"),
    [("KANDEV_PREVIEW_PORTS", "many"), ("KANDEV_DATABASE_URL", "nonsense"), ("KANDEV_HOME", "/dev/null/x")],
)
def test_a_bad_setting_is_named(environment, workspace, name, value):
    assert_fails_in_one_line(Client("", environment | {name: value}, workspace).command("token"), name)


@pytest.mark.parametrize("request_to_end", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.slow
def test_stopping_the_server_ends_its_agents_despite_open_sockets(serve, agent, request_to_end):
    server = serve()
    server.new_task().new_session("scripted").reaches("IDLE")
    family = psutil.Process(server.process.pid).children(recursive=True)
    with server.socket():
        # As a terminal does, for Ctrl-C and when it closes.
        os.killpg(server.process.pid, request_to_end)
        assert server.process.wait(20) == 0
    assert agent.process()["pid"] in [process.pid for process in family]
    assert [process for process in family if process.is_running()] == []


def test_feedback_list_prints_the_pending_collection(kandev, task):
    task.add(captures.element(comment="Too\nsmall \x1b[2J", page_route="/cart"))
    assert kandev.command("feedback", "list", task.id).stdout == "1. element on /cart: Too small \ufffd[2J\n"
    assert json.loads(kandev.command("feedback", "list", task.id, "--json").stdout) == task.pending()
    task.add(captures.element(comment="\x9b2J"))
    assert '"\\u009b2J"' in kandev.command("feedback", "list", task.id, "--json").stdout
    assert_fails_in_one_line(kandev.command("feedback", "list", "none"), "no such task")


def test_flask_has_every_command_and_starts_nothing_for_one(serve):
    server = serve(program=FLASK)
    options = {"env": os.environ | server.environment, "capture_output": True, "text": True, "check": True}
    listed = subprocess.run([*FLASK, "--help"], **options).stdout.split()
    assert set(main.commands) <= set(listed)
    task = server.new_task()
    assert (
        json.loads(subprocess.run([*FLASK, "feedback", "list", task.id, "--json"], **options).stdout)["items"]
        == []
    )


@pytest.mark.slow
@pytest.mark.parametrize("program", [FLASK, (sys.executable, "-m", "kandev")], ids=["flask", "kandev"])
def test_each_command_works_in_a_process_of_its_own(serve, environment, github, tmp_path, program):
    """Each imports only what it needs, which a test in this process would not notice."""

    def output(*arguments, **options):
        options |= {
            "env": os.environ | environment | {"PATH": str(github.gh.parent)},
            "capture_output": True,
            "text": True,
        }
        result = subprocess.run([*program, *arguments], **options)
        assert result.returncode == 0, result.stderr
        used.add(arguments[0])
        return result.stdout

    used = {"serve", "demo"}
    (github.gh.parent / "git").symlink_to(shutil.which("git"))
    server = serve("demo", program=program)
    task = server.new_task()
    ok(task.new_session().send("Fix it", [task.add(captures.screenshot(task.upload()))]))
    assert "Fix it" in output("inbox", "--task", task.id)
    assert len(ok(task.request("GET", "/turns"))["turns"]) == 1
    assert [output("mcp", input=""), output("feedback", "list", task.id)] == ["", ""]
    (tmp_path / "cart.jsonl").write_text("\n".join(map(json.dumps, TRANSCRIPT)))
    session_id = output("import", tmp_path / "cart.jsonl").strip()
    assert "share.html" in output("share", "export", session_id, "--out", tmp_path / "out")
    link, listed = output("share", "publish", session_id, "--yes").strip(), output("share", "list")
    assert link in listed
    output("share", "revoke", listed.split()[0])
    assert (output("token"), output("sweep")) == (f"{TOKEN}\n", "Attachments removed: 0\n")
    assert json.loads(output("doctor", "--json"))["ok"]
    backup = output("backup", tmp_path).strip()
    server.process.terminate()
    server.process.wait()
    output("restore", backup)
    assert used == set(main.commands)


@pytest.mark.database("sqlite")
def test_flask_names_a_bad_setting_too(environment):
    variables = os.environ | environment | {"KANDEV_PREVIEW_PORTS": "many"}
    result = subprocess.run([*FLASK, "token"], env=variables, capture_output=True, text=True)
    assert_fails_in_one_line(result, "KANDEV_PREVIEW_PORTS")


@pytest.mark.database("sqlite")
def test_a_database_command_does_not_load_the_pages(environment):
    heavy = "{'kandev.web', 'kandev.api', 'kandev.redaction', 'alembic', 'gunicorn'}"
    code = f"import sys, kandev.cli; kandev.cli.main(['sweep'], standalone_mode=False); print({heavy} & set(sys.modules))"
    succeeds(environment, "sweep")
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment).endswith(
        b"set()\n"
    )


def test_flask_run_migrates_and_runs_agents(environment, workspace, agent, tmp_path):
    log = tmp_path / "flask.log"
    with log.open("w") as stderr:
        process = subprocess.Popen(
            [*FLASK, "run", "--port", "0"], env=os.environ | environment, stderr=stderr
        )
    try:
        url = eventually(lambda: log.read_text().partition("Running on ")[2].split())[0]
        session = Client(url, environment, workspace).new_task().new_session("scripted")
        ok(session.send("Go"))
        assert session.reaches("IDLE").messages(role="assistant")[0]["content"] == "Done."
        requests.get(f"{url}/?token={TOKEN}")
        eventually(lambda: "?token=" in log.read_text())
        assert TOKEN not in log.read_text()
    finally:
        process.terminate()
        process.wait()


def test_help_does_not_load_the_app():
    code = "import sys, kandev.cli; print({'flask', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
