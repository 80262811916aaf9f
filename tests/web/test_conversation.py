import pytest
from playwright.sync_api import expect

from tests.support import captures, crowd
from tests.support.apps import free_port
from tests.support.client import eventually, ok
from tests.support.pages import button, composer, send, wait_until_live

DIFF = {
    "type": "diff",
    "path": "src/App.jsx",
    "oldText": "<h1>Welcom</h1>\n",
    "newText": "<h1>Welcome</h1>\n",
}
EDIT = {"toolCallId": "edit", "title": "Edit App.jsx", "kind": "edit", "content": [DIFF]}


def test_a_turn_streams_markdown_tool_calls_a_question_and_a_diff(kandev, task, agent, visit):
    output = [{"type": "content", "content": {"type": "text", "text": "<img src=x> found"}}]
    search = {"sessionUpdate": "tool_call", "toolCallId": "grep", "title": "grep Welcom", "content": output}
    agent.plays(
        [
            "It is a **ty",
            {"gate": "rest"},
            "po** in <hx-partial>.",
            search,
            {"gate": "found"},
            {"sessionUpdate": "tool_call_update", "toolCallId": "grep", "status": "completed"},
            {"ask": EDIT},
            {"sessionUpdate": "tool_call_update", "toolCallId": "edit", "status": "completed"},
        ]
    )
    task.new_session("scripted")
    page = visit(kandev, f"/tasks/{task.id}")
    transcript = page.get_by_role("region", name="Transcript")
    composer(page).fill("Fix it")
    composer(page).press("Enter")
    expect(transcript).to_contain_text("It is a **ty")
    composer(page).fill("Typing on")
    agent.open_gate("rest")
    expect(transcript.locator(".assistant strong")).to_have_text("typo")
    expect(transcript).to_contain_text("in <hx-partial>.")
    expect(composer(page)).to_be_focused()

    transcript.get_by_text("grep Welcom").click()
    agent.open_gate("found")
    expect(page.locator("#session-state")).to_have_text("Needs you")
    expect(transcript.get_by_text("<img src=x> found")).to_be_visible()
    expect(page.get_by_role("region", name="Permission request").locator(".line.added")).to_have_text(
        "<h1>Welcome</h1>"
    )
    button(page, "Allow").click()
    expect(page.locator("#session-state")).to_have_text("Ready")
    expect(transcript.locator(".line.removed")).to_have_text("<h1>Welcom</h1>")
    expect(composer(page)).to_have_value("Typing on")


def test_the_queue_is_edited_cancelled_paused_and_resent_in_the_page(kandev, task, agent, visit):
    agent.plays([{"gate": "never"}])
    session = task.new_session("scripted")
    ok(session.send("first"))
    eventually(agent.prompts)
    page = visit(kandev, f"/tasks/{task.id}")
    for text in ("second", "third"):
        send(page, text)
        expect(composer(page)).to_have_value("")

    button(page, "Edit queue entry").first.click()
    page.get_by_label("Queued prompt").fill("second, edited")
    button(page, "Cancel queue entry").last.click()
    expect(page.locator("#queued .entry")).to_have_count(1)
    button(page, "Save").click()
    expect(page.get_by_label("Queued prompt")).to_be_hidden()

    button(page, "Stop").click()
    expect(page.get_by_role("heading", name="Queue paused")).to_be_visible()
    expect(page.locator("#session-state")).to_have_text("Stopped")
    button(page, "Resume").click()
    page.get_by_text("Cancelled", exact=False).first.click()
    button(page, "Resend").click()
    expect(page.locator(".bubble")).to_have_text(["first", "second, edited", "third"])
    eventually(lambda: agent.prompts() == ["first", "second, edited", "third"])


def test_an_unknown_outcome_is_shown_with_resend(kandev, task, agent, visit):
    agent.plays([{"exit": "boom"}])
    task.new_session("scripted")
    page = visit(kandev, f"/tasks/{task.id}")
    send(page, "Go")
    expect(page.get_by_text("Outcome unknown")).to_be_visible()
    button(page, "Resend").click()
    expect(page.get_by_text("Done.")).to_be_visible()


def test_copy_gives_the_prompt_with_its_images_paths_and_does_not_take_it(kandev, task, session, workbench):
    task.add(captures.screenshot(task.upload()))
    expect(button(workbench, "1 feedback item")).to_be_visible()
    send(workbench, "Look")
    button(workbench, "Copy").click()
    composer(workbench).press("ControlOrMeta+v")
    expect(workbench.get_by_text("Waiting for kandev inbox")).to_be_visible()
    printed = kandev.command("inbox").stdout
    assert printed.endswith("/shot.png\n")
    expect(composer(workbench)).to_have_value(printed.rstrip())
    expect(workbench.get_by_text("Taken by an agent")).to_be_visible()


def test_a_long_transcript_opens_at_its_end_and_stays_where_the_reader_is(kandev, task, session, visit):
    for number in range(40):
        ok(session.send(f"Number {number}."))
    page = visit(kandev, f"/tasks/{task.id}")
    expect(page.get_by_text("Number 39.")).to_be_in_viewport()
    ok(session.send("Followed"))
    expect(page.get_by_text("Followed")).to_be_in_viewport()
    expect(page.get_by_text("Number 9.")).to_have_count(0)

    button(page, "Show earlier").click()
    page.get_by_text("Number 0.").scroll_into_view_if_needed()
    ok(session.send("Not followed"))
    expect(page.locator(".bubble")).to_have_count(42)
    expect(page.get_by_text("Number 0.")).to_be_in_viewport()


@pytest.mark.slow
def test_a_page_catches_up_after_the_server_was_away(serve, visit):
    server = serve(port=free_port())
    task = server.new_task()
    session = task.new_session()
    page = visit(server, f"/tasks/{task.id}")
    send(page, "Before")
    expect(page.locator(".bubble")).to_have_count(1)
    composer(page).fill("Half a thought")
    server.process.terminate()
    server.process.wait()
    expect(page.get_by_text("Reconnecting")).to_be_visible()

    task.client = elsewhere = serve()
    ok(session.send("Missed"))
    task.add(captures.element())
    elsewhere.process.terminate()
    elsewhere.process.wait()

    serve(port=server.port)
    wait_until_live(page)
    expect(page.locator(".bubble")).to_have_text(["Before", "Missed"])
    expect(button(page, "1 feedback item")).to_be_visible()
    expect(composer(page)).to_have_value("Half a thought")


def test_the_divider_is_dragged_and_remembered(workbench):
    box = workbench.get_by_role("separator").bounding_box()
    workbench.mouse.move(box["x"], 400)
    workbench.mouse.down()
    workbench.mouse.move(720, 400, steps=3)
    workbench.mouse.up()
    workbench.reload()
    wait_until_live(workbench)
    assert workbench.get_by_role("region", name="Conversation").bounding_box()["width"] == 720


def test_a_large_tool_call_is_abridged_and_unfolds_where_it_is(kandev, task, agent, visit):
    output = {"type": "content", "content": {"type": "text", "text": "line\n" * 2000 + "Last line"}}
    diff = DIFF | {"newText": "<p>\n" * 300}
    call = {"sessionUpdate": "tool_call", "status": "completed", "title": "Build"}
    agent.plays(
        ["Words\n\n" * 50, call | EDIT | {"content": [diff]}, call | {"toolCallId": "2", "content": [output]}]
    )
    session = task.new_session("scripted")
    ok(session.send("Go"))
    page = visit(kandev, f"/tasks/{session.reaches('IDLE').task.id}")
    edit, build = page.locator(".message").nth(2), page.locator(".message").nth(3)
    place = build.locator("summary").bounding_box()
    build.locator("summary").click()
    expect(build.locator(".output")).to_be_visible()
    assert build.locator("summary").bounding_box() == place
    expect(build).not_to_contain_text("Last line")
    button(build, "Show all").click()
    expect(build.locator(".output")).to_contain_text("Last line")
    expect(edit.locator(".line")).to_have_count(200)
    button(edit, "Show all").click()
    expect(edit.locator(".line.added")).to_have_count(300)


def test_the_home_page_abridges_a_long_group_but_keeps_a_task_whose_agent_works(
    app, kandev, task, agent, visit
):
    agent.plays([{"gate": "never"}])
    session = task.new_session("scripted")
    ok(session.send("Go"))
    eventually(agent.prompts)
    ok(task.request("PATCH", "", {"step": "backlog"}))
    crowd.add_tasks(app, kandev.workspace, 60)
    page = visit(kandev)
    wait_until_live(page)
    expect(page.locator(".task-row")).to_have_count(51)
    expect(page.locator(".task-row").last).to_contain_text("Fix the shop")
    page.get_by_role("link", name="Show all 61").click()
    wait_until_live(page)
    kandev.new_task()
    expect(page.locator(".task-row")).to_have_count(62)
