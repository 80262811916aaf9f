import json
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from kandev import pending
from kandev.core.database import db
from kandev.review.models import Item
from tests.review.folders import HandOff, items, turns
from tests.support import captures
from tests.support.client import eventually, ok, refusal

STYLED = captures.HEADING | {"styles": {"color": "red", "border": "1px solid red"}}
FIXED = captures.HEADING | {"outer_html": '<h1 id="title">Welcome</h1>'}


def reviewed(session, capture):
    with HandOff(session, [session.task.add(capture)]):
        pass
    return items(session.task)[0]


def report(task, item, image=None, **seen):
    sighting = json.dumps({"round": item["round"], "viewport_width": 1280, **seen})
    files = {"image": image} if image else None
    return task.request("POST", f"/review/{item['id']}/sighting", data={"sighting": sighting}, files=files)


def reopen(task, item, comment="Still wrong"):
    return task.request("POST", f"/review/{item['id']}/reopen", {"comment": comment})


def restyled(**styles):
    return STYLED | {"styles": STYLED["styles"] | styles}


def test_an_element_is_judged_by_its_markup_and_by_styles_that_nothing_else_explains(task, session):
    cases = [
        ({}, "not_found"),
        ({"element": STYLED}, "unchanged"),
        ({"element": STYLED | FIXED, "viewport_width": 390}, "changed"),
        ({"element": restyled(color="blue")}, "changed"),
        ({"element": restyled(color="blue"), "viewport_width": 390}, "unsure"),
        ({"element": restyled(border="1px solid blue"), "hover_styles": ["border-top-color"]}, "unsure"),
        ({"element": restyled(color="blue"), "hover_styles": ["background-color"]}, "changed"),
    ]
    for seen, outcome in cases:
        item = reviewed(session, captures.element(element_snapshot=STYLED))
        assert ok(report(task, item, **seen))["outcome"] == outcome, seen


def test_a_later_report_wins_unless_it_is_stale_or_has_a_worse_view(task, session):
    item = reviewed(session, captures.text())
    assert ok(report(task, item, element=captures.HEADING, quoted=True))["outcome"] == "unchanged"
    assert ok(report(task, item, viewport_width=390))["outcome"] == "unchanged"
    assert ok(report(task, item, element=FIXED))["outcome"] == "changed"
    assert ok(report(task, item))["outcome"] == "changed"
    assert ok(report(task, item, element=captures.HEADING, quoted=True))["outcome"] == "unchanged"
    ok(task.request("DELETE", "/review/sightings"))
    assert ok(report(task, item, element=FIXED))["outcome"] is None
    assert ok(report(task, items(task)[0]))["outcome"] == "not_found"


def test_a_region_is_compared_reopened_with_its_new_picture_and_deleted_with_its_session(app, task, session):
    item = reviewed(session, captures.screenshot(task.upload()))
    sent, green = session.messages(), captures.png(colour="green")
    assert refusal(report(task, item, captures.png()[:60])) == (400, "validation_error")
    for image, outcome in [
        (captures.png(), "unchanged"),
        (captures.png((9, 9)), "unsure"),
        (green, "changed"),
    ]:
        assert ok(report(task, item, image))["outcome"] == outcome
    assert task.request("GET", f"/review/{item['id']}/image").content == green

    ok(reopen(task, item))
    assert session.messages() == sent
    ok(session.request("DELETE"))
    [follow_up] = task.pending()["items"]
    assert (
        task.client.request("GET", f"/attachments/{follow_up['screenshot_attachment_id']}/content").content
        == green
    )
    with app.app_context():
        assert db.session.scalars(sa.select(Item)).all() == []


def test_an_item_is_reopened_once_however_often_that_is_asked(task, session):
    item = reviewed(session, captures.text())
    ok(report(task, item, element=FIXED, rect=captures.RECT))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda number: reopen(task, item, f"Try {number}"), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    [follow_up] = task.pending()["items"]
    assert (follow_up["kind"], follow_up["element_snapshot"]) == ("element", FIXED)
    ok(reopen(task, item, follow_up["comment"]))
    assert task.pending()["items"] == [follow_up]
    assert refusal(task.request("POST", f"/review/{item['id']}/accept")) == (409, "conflict")


def test_a_follow_up_that_is_refused_leaves_the_item_open(task, session, home, monkeypatch):
    item = reviewed(session, captures.screenshot(task.upload()))
    assert refusal(reopen(task, item, " ")) == (400, "validation_error")
    monkeypatch.setattr(pending, "MAX_ITEMS", 0)
    assert refusal(reopen(task, item)) == (413, "limit_exceeded")
    assert (items(task)[0]["verdict"], task.pending()["items"]) == (None, [])
    assert len(list((home / "attachments").iterdir())) == 1


def test_a_resent_message_takes_over_its_undecided_items(task, agent):
    agent.plays([{"error": {"code": -32603, "message": "Overloaded"}}])
    session = task.new_session("scripted")
    first = ok(session.send(feedback=[task.add(captures.element())]))["id"]
    assert [item["turn_id"] for item in items(session.reaches("FAILED").task)] == [first]
    second = ok(session.request("POST", f"/messages/{first}/resend"))["id"]
    eventually(lambda: [item["turn_id"] for item in items(task)] == [second])


def test_messages_that_are_reviewed_together_each_count_the_files_since_their_own_start(
    task, session, workspace
):
    first, second = (HandOff(session, [task.add(captures.element())]) for _ in range(2))
    with first:
        (workspace / "a.css").write_text("a {}")
        with second:
            (workspace / "b.css").write_text("b {}")
    assert {turn["id"]: turn["changed_files"] for turn in turns(task)} == {first.id: 2, second.id: 1}
    assert len(items(task)) == 2
