from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.previews.workbench import frame_of
from tests.review.folders import HandOff, changes, git, turns, write
from tests.support import captures
from tests.support.agents import has_ended
from tests.support.client import Task, eventually, ok, refusal
from tests.support.pages import button


def moved(folder):
    return folder.rename(folder.with_name(f"{folder.name} moved"))


def relocate(task, folder):
    return task.request("PUT", "/folder", {"path": str(folder)})


def test_all_that_needs_the_folder_says_that_it_is_gone_and_works_again_in_its_new_place(
    kandev, task, session, workspace, listen, upstream
):
    write(workspace, {"index.html": "Old"})
    site, app = listen(path="index.html"), listen(url=upstream.url)
    with HandOff(session) as turn:
        write(workspace, {"index.html": "New"})
    place, gone = moved(workspace), f"The folder {workspace} is gone. Put it back, or give its new place"

    refused = [
        site.get("/index.html"),
        task.request("POST", "/previews", {"address": "index.html"}),
        task.request("POST", "/dev_server", {"command": "true"}),
        task.request("GET", "/changes"),
        turn.revert(),
    ]
    assert [(answer.status_code, gone in answer.json()["error"]) for answer in refused] == [(409, True)] * 5
    pages = [
        site.navigate("/index.html"),
        *(kandev.page(f"/tasks/{task.id}{end}") for end in ("", "/changes")),
    ]
    assert all(gone in answer.text for answer in pages)

    assert app.get().ok
    assert ok(task.request("GET", "/previews/offers")) == {"servers": [], "commands": [], "pages": []}
    with HandOff(session, [task.add(captures.element())]):
        pass
    assert gone in turns(task)[0]["problem"]

    assert refusal(relocate(task, workspace)) == (400, "validation_error")
    assert ok(relocate(task, place))["workspace_path"] == str(place)
    assert changes(task, turn=turn.id) == {"index.html": "modified"}
    ok(turn.revert())
    assert listen(path="index.html").get("/index.html").text.endswith("Old")
    assert not workspace.exists()


def test_a_link_in_the_folders_place_is_followed(task, workspace, listen):
    write(workspace, {"index.html": "Shop"})
    site = listen(path="index.html")
    workspace.symlink_to(moved(workspace))
    assert site.get("/index.html").text.endswith("Shop")
    assert listen(path="index.html").id == site.id


def test_an_agent_goes_on_in_the_new_place(task, workspace, agent):
    agent.plays([{"gate": "gate"}])
    ok((session := task.new_session("scripted")).send("First"))
    eventually(agent.prompts)
    first, place = agent.process()["pid"], moved(workspace)
    assert refusal(relocate(task, place)) == (409, "conflict")
    agent.open_gate()
    ok(relocate(session.reaches("IDLE").task, place))
    eventually(lambda: has_ended(first))
    ok(session.send("Second"))
    eventually(lambda: len(agent.prompts()) == 2)
    assert agent.received("session/new")[-1]["cwd"] == str(place)


@pytest.mark.parametrize("moving", ["worktree", "repository", "worktree repository", "repository worktree"])
def test_a_worktree_and_its_repository_find_each_other_again(kandev, repository, moving):
    created = ok(kandev.request("POST", "/tasks", {"path": str(repository / "web"), "worktree": True}))
    task = Task(kandev, created["id"])
    places = {"worktree": Path(created["workspace_path"]).parent, "repository": repository}
    write(places["worktree"], {"web/new": "1"})
    places |= {name: moved(places[name]) for name in moving.split()}
    assert "is gone" in task.request("POST", "/commits", {"message": "Add"}).json()["error"]
    for name in moving.split():
        ok(relocate(task, places[name]))
    assert ok(task.request("GET"))["workspace_path"] == str(places["worktree"] / "web")
    ok(task.request("POST", "/commits", {"message": "Add"}))
    assert git(places["repository"], "log", "-1", "--format=%s", created["branch"]) == b"Add\n"
    ok(task.request("DELETE"))
    assert (places["worktree"].exists(), places["repository"].exists()) == (False, True)


def test_a_worktree_task_never_takes_another_folder_for_its_own(kandev, repository, tmp_path):
    own, other = (
        ok(kandev.request("POST", "/tasks", {"path": str(repository), "worktree": True})) for _ in "ab"
    )
    task = Task(kandev, own["id"])
    assert refusal(relocate(task, tmp_path)) == (400, "validation_error")
    for folder in (repository, other["workspace_path"]):
        assert ok(relocate(task, folder))["workspace_path"] == own["workspace_path"]


def test_the_page_leads_from_the_lost_folder_to_the_new_one(task, workspace, visit):
    write(workspace, {"index.html": "<h1>Plants</h1>"})
    ok(task.request("POST", "/previews", {"path": "index.html"}))
    place = moved(workspace)
    tab = visit(task.client, f"/tasks/{task.id}")
    expect(frame_of(tab).get_by_text("is gone")).to_be_visible()
    button(tab, "Find the folder").click()
    tab.get_by_label("New place of the folder").fill(str(place))
    button(tab, "Use this folder").click()
    expect(frame_of(tab).get_by_role("heading", name="Plants")).to_be_visible()
    expect(button(tab, "Find the folder")).to_have_count(0)

    (place / "index.html").rename(place / "home.html")
    button(tab, "Reload").click()
    expect(frame_of(tab).get_by_text("If it has moved, open it by its new name")).to_be_visible()
