import pytest
from playwright.sync_api import expect

from tests.review.folders import HandOff, items, turns, write
from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.marking import open_preview
from tests.support.pages import DESKTOP, PHONE, button, composer, send, wait_until_live
from tests.web.checks import LONG, NARROW, assert_accessible, assert_fits

HEAD = """<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title>
<style>#buy:hover { background: gold } li { height: 30px }</style>"""
SHOP = f"""{HEAD}<h1 id="title">Welcom</h1><button id="buy">Buy</button> <a href="care.html">Care</a>
<ul><li>Fern</li><li>Cactuss</li><li>Ivy</li><li>Palm</li></ul>
<div id="banner" style="height: 100px; background: tomato"></div>
<div style="height: 3000px"></div>"""


def panel_of(page):
    return page.get_by_role("dialog", name="Before and after")


def row(page, comment):
    return panel_of(page).get_by_role("listitem").filter(has_text=comment)


def outcomes(task):
    return {item["comment"]: item["outcome"] for item in items(task)}


def test_each_item_is_found_again_compared_and_then_accepted_or_reopened(task, workspace, agent, visit):
    write(workspace, {"index.html": SHOP})
    agent.plays([{"gate": "gate"}])
    session = task.new_session("scripted")
    mark = open_preview(visit, task, path="index.html")
    page = mark.page
    for capture, selector, comment in [
        (mark.text, "#title", "Typo"),
        (mark.element, "li:nth-child(2)", "One s"),
        (mark.element, "#buy", "Bigger"),
        (mark.element, "li:nth-child(3)", "Remove"),
        (mark.region, "#banner", "Greener"),
    ]:
        capture(selector)
        mark.add(comment)
    mark.region("a", (60, 20))
    mark.add("Left alone")
    send(page)
    eventually(agent.prompts)
    fixed = SHOP.replace("Welcom", "Hello &lt;i&gt;").replace("Cactuss", "Cactus").replace("tomato", "green")
    write(workspace, {"index.html": fixed.replace("<li>Ivy</li>", "")})
    expect(mark.app.locator("#title")).to_have_text("Hello <i>")
    mark.app.locator("body").evaluate("scrollTo(0, 1500)")
    composer(page).fill("Half a thought")
    agent.open_gate()

    expect(page.locator("#review-prompt .outcome")).to_have_text(
        ["Changed 3", "Not found 1", "Unchanged 1", "Compare by eye 1"]
    )
    assert outcomes(task).items() > {
        ("Bigger", "unsure"),
        ("Remove", "not_found"),
        ("Left alone", "unchanged"),
    }
    expect(composer(page)).to_be_focused()
    expect(panel_of(page)).to_be_hidden()
    assert mark.app.locator("body").evaluate("scrollY") == 1500
    sent = session.messages(role="user")

    button(page, "Review fixes").click()
    expect(row(page, "Typo").locator("figure p").filter(visible=True)).to_have_text(["Welcom", "Hello <i>"])
    expect(row(page, "Bigger").get_by_role("row", name="background-color")).to_contain_text(
        "rgb(255, 215, 0)"
    )
    expect(row(page, "Greener").get_by_alt_text("The region after")).to_have_js_property("naturalWidth", 200)
    button(row(page, "Typo"), "Show on the page").click()
    expect(mark.app.locator("#title")).to_be_in_viewport()

    button(row(page, "Bigger"), "Reopen").click()
    page.keyboard.type("Still small")
    ok(task.request("POST", f"/review/{items(task)[0]['id']}/accept"))
    expect(row(page, "Typo")).to_contain_text("Accepted")
    expect(row(page, "Bigger").get_by_role("textbox")).to_be_focused()

    page.reload()
    wait_until_live(page)
    button(page, "Review fixes").click()
    button(row(page, "One s"), "Accept").click()
    expect(row(page, "Bigger").get_by_role("textbox")).to_have_value("Still small")
    button(row(page, "Bigger"), "Save follow-up").click()
    expect(page.locator("#review-prompt")).to_contain_text("3 fixes to check")
    [follow_up] = task.pending()["items"]
    assert (follow_up["comment"], follow_up["element_snapshot"]["id"]) == ("Still small", "buy")
    assert session.messages(role="user") == sent


@pytest.mark.slow
def test_a_copied_message_is_reviewed_by_hand_and_its_items_on_their_own_page(
    task, session, workspace, visit
):
    write(workspace, {"index.html": SHOP, "care.html": f'{HEAD}<h1 id="care">Care guide</h1>'})
    mark = open_preview(visit, task, PHONE, path="care.html")
    page = mark.page
    mark.region("#care")
    mark.add("Too plain")
    mark.app.locator("body").evaluate("location.assign('index.html')")
    expect(mark.app.locator("#title")).to_be_visible()
    button(page, "Chat").tap()
    send(page)
    page.locator("#messages").get_by_role("button", name="Copy").first.tap()
    eventually(lambda: turns(task))
    write(workspace, {"notes": "1"})
    button(page, "Review now").tap()
    expect(button(page, "1 file changed")).to_be_visible()

    button(page, "Review fixes").tap()
    expect(row(page, "Too plain").get_by_text("On another page")).to_be_visible()
    button(page, "Go to /care.html").tap()
    expect(mark.app.locator("#care")).to_be_visible()
    expect(page.locator("#review-prompt")).to_contain_text("Unchanged 1")


@pytest.mark.slow
def test_a_hot_reload_that_comes_after_the_turn_is_still_noticed(task, session, workspace, vite_react, visit):
    mark = open_preview(visit, task, url=vite_react)
    mark.text("h1")
    mark.add("Reword")
    title, source = mark.app.locator("h1").inner_text(), workspace / "src/App.jsx"
    send(mark.page)
    button(mark.page, "Review now").click()
    expect(mark.page.locator("#review-prompt")).to_contain_text("Unchanged 1")
    source.write_text(source.read_text().replace(f">{title}<", ">Reworded<"))
    expect(mark.page.locator("#review-prompt")).to_contain_text("Changed 1")


def test_the_changes_tab_follows_the_folder_and_reverts_a_turn(kandev, workspace, visit):
    write(workspace, {"app.js": "old\n"})
    task = kandev.new_task()
    session = task.new_session()
    page = visit(kandev, f"/tasks/{task.id}")
    pane = page.locator("#changes")
    button(page, "Changes").click()
    expect(pane).to_contain_text("No file has changed")
    with HandOff(session):
        write(workspace, {"app.js": "<script>new</script>\n", "<b>.txt": "1"})
    expect(pane.locator("summary .file-name")).to_have_text(["<b>.txt", "app.js"])
    expect(pane.locator(".line.added")).to_have_text(["1", "<script>new</script>"])
    expect(page.locator("#changes-count")).to_have_text("2")

    button(page, "Plan").click()
    write(workspace, {"app.js": "mine\n", "later": "1"})
    button(page, "Changes").click()
    expect(pane.locator(".line.added")).to_have_text(["1", "mine", "1"])
    button(page, "2 files changed").click()
    for problem in (True, False):
        button(pane, "Revert this turn").click()
        button(page.locator("#confirmation"), "Revert this turn").click()
        if problem:
            expect(pane.get_by_role("alert")).to_contain_text("changed since: app.js")
            write(workspace, {"app.js": "<script>new</script>\n"})
    expect(button(page, "2 files reverted")).to_be_visible()
    expect(button(pane, "Undo the revert")).to_be_visible()
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {"app.js": "old\n", "later": "1"}

    write(workspace, {f"many/{number:03}": "" for number in range(201)})
    pane.get_by_label("Period").select_option(label="Since the task began")
    button(pane, "Next").click()
    expect(pane.locator("summary .file-name")).to_have_text(["many/199", "many/200"])


@pytest.mark.parametrize(
    ("screen", "check"),
    [
        (NARROW, assert_fits),
        pytest.param(DESKTOP | {"color_scheme": "dark"}, assert_accessible, marks=pytest.mark.slow),
    ],
    ids=["fits 320 px", "accessible"],
)
def test_the_offer_the_list_and_the_changes_with_long_words(
    kandev, task, session, workspace, visit, screen, check
):
    shot = captures.screenshot(task.upload(captures.png((1600, 900))), page_route=f"/{LONG}")
    feedback = [task.add(shot), task.add(captures.text(comment=LONG, selected_text=LONG))]
    with HandOff(session, feedback, LONG):
        write(workspace, {f"{LONG}/{LONG}.js": LONG})
    page = visit(kandev, f"/tasks/{task.id}", screen)
    check(page)
    button(page, "Review fixes").click()
    button(row(page, LONG).last, "Reopen").click()
    check(page)
    page.keyboard.press("Escape")
    button(page, "1 file changed").click()
    expect(page.locator("#changes .line.added")).to_be_visible()
    expect(button(page.locator("#changes"), "Revert this turn")).to_be_visible()
    check(page)
