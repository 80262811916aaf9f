import pytest
import requests
import sqlalchemy as sa

from kandev.core.access import cookie_name
from kandev.core.migrations import upgrade
from kandev.upkeep import rows
from tests.core.released.folder import VERSIONS, assert_whole, unpack
from tests.support.client import Session, Task, ok


@pytest.fixture(params=VERSIONS)
def recorded(request, tmp_path, home, workspace, empty_database_url):
    recording = unpack(request.param, tmp_path)
    if empty_database_url.startswith("postgresql"):
        move_to_postgresql(home / "kandev.sqlite3", empty_database_url)
    return recording


@pytest.fixture
def environment(recorded, home, empty_database_url):
    return {"KANDEV_HOME": str(home), "KANDEV_DATABASE_URL": empty_database_url}


def move_to_postgresql(file, url):
    """The same rows under the same revision, as that version would have written them there."""
    with rows.reading_file(file) as source, sa.create_engine(url, poolclass=sa.NullPool).begin() as target:
        upgrade(target, rows.revision_of(source))
        rows.copy(rows.tables_of(source), source, target)
    file.unlink()


def test_a_released_data_folder_opens_whole_and_goes_on_working(kandev, recorded):
    assert_whole(kandev, recorded)
    [task] = [Task(kandev, each["id"]) for each in recorded["answers"]["/tasks"]["tasks"] if each["pending"]]
    handoff = Session(task, ok(task.request("GET", "/sessions"))["sessions"][0]["id"])

    login = {cookie_name(int(kandev.url.rpartition(":")[2])): recorded["cookie"]}
    assert "Fix the café’s shop 🌿" in requests.get(f"{kandev.url}/tasks/{task.id}", cookies=login).text
    assert ok(kandev.request("GET", "/agents"))["agents"][0]["name"] == "My agent"
    ok(handoff.send("Waiting in the inbox", client_message_id="sent-once"), 200)
    ok(handoff.send("More", task.pending()["items"], task.pending("plan_comments")["items"]), 201)
    taken = kandev.command("inbox", "--task", task.id).stdout
    assert (taken.count("Waiting in the inbox"), taken.count("„Welcom“")) == (1, 1)
