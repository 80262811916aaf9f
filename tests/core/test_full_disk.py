import os
import shutil
import subprocess
import sys
import time

import pytest
import requests

from tests.core.released.folder import VERSIONS, unpack
from tests.support import captures
from tests.support.client import TOKEN, eventually, ok, refusal
from tests.support.commands import succeeds
from tests.support.databases import temporary_cluster
from tests.support.servers import running

pytestmark = pytest.mark.database("sqlite")
FULL = "The disk is full. Free some space"


@pytest.fixture
def disk(small_disk, home):
    return small_disk(home)


def kandev_on(disk):
    return [*disk.enter, sys.executable, "-m", "kandev"]


def command(disk, environment, *arguments):
    result = subprocess.run(
        [*kandev_on(disk), *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    return result.returncode, result.stderr


def assert_says_full(response):
    assert (refusal(response), FULL in response.json()["error"]) == ((503, "unavailable"), True)


def test_a_server_on_a_full_disk_refuses_changes_shows_pages_and_recovers(serve, disk, environment, tmp_path):
    server = serve(program=kandev_on(disk))
    task = server.new_task()
    session, saved, draft = task.new_session(), task.add(captures.text()), captures.element()
    ok(server.request("GET", f"/tasks/{task.id}/changes"))
    disk.fill()

    assert_says_full(task.request("POST", "/preview_feedback", draft))
    assert_says_full(session.send("Fix it", [saved]))
    assert_says_full(server.request("POST", "/attachments", data={"task_id": task.id}, files={"file": b"x"}))
    login = requests.get(f"{server.url}/?token={TOKEN}")
    assert (login.status_code, FULL in login.text, "<html" in login.text) == (503, True, True)
    with server.socket() as socket:
        assert (
            FULL in socket.ask("task.preview_feedback.create", task_id=task.id, **draft)["payload"]["message"]
        )
        assert socket.ask("task.preview_feedback.list", task_id=task.id)["payload"]["items"] == [saved]
        assert [server.page(path).status_code for path in ("/", f"/tasks/{task.id}")] == [200, 200]
        assert task.request("GET", "/changes").status_code != 500
        assert command(disk, environment, "backup", tmp_path / "elsewhere.zip")[0] == 0

        disk.free()
        assert (
            len(socket.ask("task.preview_feedback.create", task_id=task.id, **draft)["payload"]["items"]) == 2
        )
    ok(session.send("Fix it", [saved], attachment_ids=[task.upload()]))


@pytest.mark.database("postgresql")
def test_postgresql_on_a_full_disk_refuses_changes_and_recovers(small_disk, environment, workspace, tmp_path):
    disk, draft = small_disk(tmp_path / "server", 100), captures.element()
    with (
        temporary_cluster(disk) as cluster,
        running(environment | {"KANDEV_DATABASE_URL": cluster.url("postgres")}, workspace) as server,
    ):
        task = server.new_task()
        disk.fill()
        assert_says_full(task.request("POST", "/preview_feedback", draft))
        assert (task.pending()["items"], server.page(f"/tasks/{task.id}").status_code) == ([], 200)
        disk.free()
        task.add(draft)


@pytest.mark.slow
def test_a_turn_goes_on_when_there_is_space_again(serve, disk, agent, home):
    shutil.copy(home / "config.toml", disk.from_outside)
    agent.plays(["Before. ", {"gate": "gate"}, "During."])
    session = serve(program=kandev_on(disk)).new_task().new_session("scripted")
    ok(session.send("Go"))
    eventually(lambda: session.messages(role="assistant"))
    disk.fill()
    agent.open_gate()
    time.sleep(1)
    assert (session.state(), session.messages(role="assistant")[0]["content"]) == ("RUNNING", "Before. ")
    disk.free()
    assert [said["content"] for said in session.reaches("IDLE").messages(role="assistant")] == [
        "Before. During."
    ]


def test_an_upload_that_does_not_fit_gives_its_space_back(serve, disk):
    task = serve(program=kandev_on(disk)).new_task()
    disk.fill(leaving=2**20)
    large = {"file": bytes(2**21)}
    assert_says_full(task.client.request("POST", "/attachments", data={"task_id": task.id}, files=large))
    assert list(disk.from_outside.glob("attachments/*")) == []
    task.add(captures.screenshot(task.upload()))


@pytest.mark.slow
def test_commands_on_a_full_disk_fail_in_one_line(disk, environment):
    assert command(disk, environment, "sweep")[0] == 0
    disk.fill()
    for arguments in (["serve", "--port", "0", "--no-open"], ["sweep"]):
        status, complaint = command(disk, environment, *arguments)
        assert (status, complaint.count("\n"), "full" in complaint) == (1, 1, True), complaint
    disk.free()
    assert command(disk, environment, "sweep")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("leaving", [0, 100_000, 240_000])
def test_a_backup_that_does_not_fit_leaves_the_earlier_one(small_disk, environment, tmp_path, leaving):
    unpack(VERSIONS[-1], tmp_path)
    disk = small_disk(tmp_path / "stick", 1)
    assert command(disk, environment, "backup", disk.folder / "b.zip")[0] == 0
    earlier = (disk.from_outside / "b.zip").read_bytes()
    disk.fill(leaving)
    status, complaint = command(disk, environment, "backup", disk.folder / "b.zip", "--force")
    assert (status, complaint.count("\n"), FULL in complaint) == (1, 1, True), complaint
    disk.free()
    assert {file.name: file.read_bytes() for file in disk.from_outside.iterdir()} == {"b.zip": earlier}


@pytest.mark.slow
def test_a_restore_that_does_not_fit_leaves_the_data(serve, disk, environment, tmp_path):
    unpack(VERSIONS[-1], tmp_path / "earlier")
    succeeds({"KANDEV_HOME": str(tmp_path / "earlier/home")}, "backup", tmp_path / "b.zip")
    server = serve(program=kandev_on(disk))
    task = server.new_task("Mine")
    server.process.terminate()
    server.process.wait()
    for leaving in range(100_000, 3_000_000, 200_000):
        disk.fill(leaving)
        status, complaint = command(disk, environment, "restore", tmp_path / "b.zip")
        disk.free()
        if status == 0:
            break
        assert (complaint.count("\n"), "space" in complaint or "full" in complaint) == (1, True), complaint
        assert command(disk, environment, "feedback", "list", task.id)[0] == 0
    assert (status, leaving > 500_000) == (0, True)
