from playwright.sync_api import expect

from tests.support.client import TOKEN, ok
from tests.support.pages import wait_until_live


def test_one_form_leads_from_a_folder_to_a_workbench(kandev, visit, workspace):
    page = visit(kandev)
    assert page.url == f"{kandev.url}/"
    expect(page.get_by_role("heading", name="Which folder")).to_be_visible()
    page.get_by_label("Agent").select_option("handoff")
    page.get_by_label("Title").fill("<b>Mine</b>")
    page.get_by_label("Folder").fill("/no/such/folder")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("/no/such/folder")

    page.get_by_label("Folder").fill(str(workspace))
    page.get_by_role("button", name="Open workbench").click()
    page.wait_for_url("**/tasks/*")
    wait_until_live(page)
    expect(page.get_by_role("heading", name="<b>Mine</b>")).to_be_visible()
    expect(page.get_by_role("button", name="Send")).to_be_enabled()


def test_the_login_form_leads_back_to_the_page_that_was_asked_for(kandev, task, page):
    page.goto(f"{kandev.url}/tasks/{task.id}")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Token").fill(f" {TOKEN} ")
    page.keyboard.press("Enter")
    wait_until_live(page)

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.goto(kandev.url).status == 401


def test_a_browser_that_lost_its_secret_is_asked_to_log_in(kandev, visit):
    page = visit(kandev)
    page.evaluate("localStorage.clear()")
    page.goto(kandev.url, wait_until="commit")
    expect(page.get_by_label("Token")).to_be_visible()


def test_sessions_are_started_and_deleted_from_the_workbench(kandev, task, visit):
    page = visit(kandev, f"/tasks/{task.id}")
    expect(page.get_by_role("button", name="Send")).to_be_disabled()
    page.get_by_role("button", name="Start a session").click()
    page.get_by_role("button", name="Hand-off").click()
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    wait_until_live(page)

    page.get_by_role("button", name="Hand-off").click()
    page.get_by_role("button", name="Delete session").click()
    with page.expect_navigation():
        page.locator("#confirmation").get_by_role("button", name="Delete session").click()
    expect(page.get_by_role("button", name="No session")).to_be_visible()
    assert ok(task.request("GET", "/sessions")) == {"sessions": []}


def test_deleting_a_task_asks_first_and_tells_other_tabs(kandev, task, visit):
    page, other = (visit(kandev, f"/tasks/{task.id}") for _ in range(2))
    for answer in ("Cancel", "Delete task"):
        ok(task.request("GET"))
        page.get_by_role("button", name="Task options").click()
        page.get_by_role("button", name="Delete task").click()
        page.locator("#confirmation").get_by_role("button", name=answer).click()
    expect(page.get_by_role("heading", name="Which folder")).to_be_visible()
    expect(other.get_by_text("This task was deleted.")).to_be_visible()
