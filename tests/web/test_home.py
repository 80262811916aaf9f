from pathlib import Path

from playwright.sync_api import expect

from tests.support import captures
from tests.support.client import ok
from tests.support.pages import button, composer, wait_until_live
from tests.support.repositories import git


def test_the_list_is_live_and_the_tab_title_says_when_an_agent_waits(kandev, task, agent, visit):
    agent.plays([{"ask": {"toolCallId": "1"}}])
    session = task.new_session("scripted")
    home, workbench = visit(kandev), visit(kandev, f"/tasks/{task.id}")
    wait_until_live(home)
    expect(home.get_by_role("region", name="Backlog")).to_contain_text("Fix the shop")
    home.get_by_label("Search tasks").fill("fix the")

    kandev.new_task("Something else")
    task.add(captures.element())
    ok(session.send("Go"))
    for words in ("1 pending", "Needs you"):
        expect(home.get_by_role("region", name="In progress")).to_contain_text(words)
    expect(home.get_by_text("Something else")).to_have_count(0)
    expect(home.get_by_label("Search tasks")).to_be_focused()
    expect(home).to_have_title("● Needs you · Kandev")
    expect(workbench).to_have_title("● Needs you · Fix the shop · Kandev")

    ok(session.request("POST", "/stop"))
    expect(workbench).to_have_title("Fix the shop · Kandev")
    home.get_by_label("Search tasks").fill("")
    expect(home.get_by_text("Something else")).to_be_visible()


def test_a_task_is_renamed_moved_archived_and_restored(kandev, task, session, workbench, visit):
    home = visit(kandev)
    options = home.get_by_role("dialog", name="Task", exact=True)
    button(home, "Options of Fix the shop").click()
    options.get_by_label("Title").fill("Polish")
    options.get_by_label("Step").select_option("Review")
    button(options, "Save").click()
    expect(home.get_by_role("region", name="Review")).to_contain_text("Polish")
    expect(workbench).to_have_title("Polish · Kandev")

    button(home, "Options of Polish").click()
    button(options, "Archive").click()
    expect(home.locator("#archived")).to_contain_text("Polish")
    expect(composer(workbench)).to_be_hidden()
    button(workbench, "Restore").click()
    expect(composer(workbench)).to_be_visible()


def test_a_worktree_is_made_committed_and_deleted_in_the_page(kandev, task, repository, visit):
    page = visit(kandev)
    button(page, "New task").click()
    page.get_by_label("Agent").select_option("handoff")
    page.get_by_label("git worktree").check()
    expect(page.get_by_label("Set-up command")).to_be_visible()
    button(page, "Open workbench").click()
    page.wait_for_url("**/tasks/*")
    wait_until_live(page)
    created = ok(kandev.request("GET", "/tasks"))["tasks"][0]

    Path(created["workspace_path"], "kept.txt").touch()
    button(page, "Task options").click()
    page.get_by_label("Summary of the commit").fill("Keep this")
    page.get_by_role("button", name="Commit", exact=True).click()
    expect(page.get_by_role("alert")).to_have_text("Committed.")
    assert git(repository, "log", "-1", "--format=%s", created["branch"]) == "Keep this"

    Path(created["workspace_path"], "lost.txt").touch()
    button(page, "Task options").click()
    button(page, "Delete task").click()
    expect(page.locator("#confirmation")).to_contain_text("lost.txt")
    button(page.locator("#confirmation"), "Delete task").click()
    page.wait_for_url(f"{kandev.url}/")
    assert not Path(created["workspace_path"]).exists()
