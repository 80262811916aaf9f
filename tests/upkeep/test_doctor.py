import json
import os
import shutil
import socket
import sys

import pytest

from tests.support.agents import configure
from tests.support.commands import run, succeeds
from tests.support.github import GITHUB_TOKEN


@pytest.fixture(autouse=True)
def _own_programs(github, monkeypatch):
    """GitHub is the stand-in, and this machine's agents are out of sight."""
    (github.gh.parent / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", os.fspath(github.gh.parent))


def findings(environment, status="fault", port=0):
    result = run(environment, "doctor", "--json", "--port", port)
    report = json.loads(result.stdout)
    assert (
        (result.exit_code == 0) == report["ok"] == all(each["status"] != "fault" for each in report["checks"])
    )
    found = [each for each in report["checks"] if each["status"] == status]
    return {
        each["check"]: "\n".join(f["message"] for f in found if f["check"] == each["check"]) for each in found
    }


def test_a_sound_installation_passes_beside_its_server(kandev, task, environment, home):
    task.upload()
    configure(home, "mine", [sys.executable])
    fine = findings(environment, "ok")
    assert list(fine) == ["home", "database", "attachments", "git", "agents", "ports", "github"]
    assert f"running at {kandev.url}." in fine["ports"]
    assert ("Tasks: 1." in fine["database"], "Files: 1," in fine["attachments"]) == (True, True)
    assert "@octocat" in fine["github"]
    text = succeeds(environment, "doctor").stdout
    assert "note   agents       Gemini CLI: The program gemini was not found. Install it with" in text
    assert GITHUB_TOKEN not in text


@pytest.mark.database("sqlite")
@pytest.mark.usefixtures("empty_database_url")
def test_a_new_installation_without_a_token_passes_and_gets_no_database(environment, home, github):
    github.log_out()
    assert findings(environment) == {}
    assert "GH_TOKEN" in findings(environment, "note")["github"]
    assert not (home / "kandev.sqlite3").exists()


def test_each_fault_is_named_with_its_remedy(task, environment, home, github):
    next(home.glob(f"attachments/{task.upload()}/*")).unlink()
    next(home.glob(f"attachments/{task.upload()}/*")).write_bytes(b"cut")
    configure(home, "mine", ["no-such-agent"])
    github.tokens[GITHUB_TOKEN] = "repo"
    with socket.create_server(("127.0.0.1", 0)) as other:
        faults = findings(environment | {"KANDEV_PREVIEW_PORTS": str(other.getsockname()[1])})
    remedies = {
        "attachments": "2 of 2",
        "agents": "config.toml",
        "ports": "KANDEV_PREVIEW_PORTS",
        "github": "gist",
    }
    assert {check: remedies[check] in message for check, message in faults.items()} == dict.fromkeys(
        remedies, True
    )


@pytest.mark.database("sqlite")
def test_the_other_checks_run_when_the_database_is_damaged(environment, home):
    (home / "kandev.sqlite3").write_text("Not a database. " * 99)
    (home / "config.toml").write_text("[agents")
    with socket.create_server(("127.0.0.1", 0)) as other:
        faults = findings(environment, port=other.getsockname()[1])
    assert list(faults) == ["database", "agents", "ports"]
    assert ("kandev restore" in faults["database"], "--port" in faults["ports"]) == (True, True)


@pytest.mark.database("sqlite")
def test_the_other_checks_run_when_the_database_is_away(environment, tmp_path):
    environment["KANDEV_DATABASE_URL"] = f"postgresql://me:hunter2@/kandev?host={tmp_path}"
    [(check, message)] = findings(environment).items()
    assert (check, "KANDEV_DATABASE_URL" in message, "hunter2" in message) == ("database", True, False)
    assert "github" in findings(environment, "ok")


@pytest.mark.database("sqlite")
def test_a_bad_setting_is_a_finding(environment):
    assert "KANDEV_PREVIEW_PORTS" in findings(environment | {"KANDEV_PREVIEW_PORTS": "many"})["settings"]
