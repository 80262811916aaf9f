from tests.support import captures
from tests.support.client import ok, refusal


def test_a_plan_is_edited_by_version(task):
    assert ok(task.request("GET", "/plan")) == {"task_id": task.id, "content": "", "version": 0}
    assert ok(task.request("PUT", "/plan", {"content": "# One", "expected_version": 0}))["version"] == 1
    stale = task.request("PUT", "/plan", {"content": "# Two", "expected_version": 0})
    assert refusal(stale) == (409, "conflict")
    assert ok(task.request("GET", "/plan"))["content"] == "# One"


def test_a_plan_has_a_size_limit(task):
    response = task.request("PUT", "/plan", {"content": "x" * (256 * 1024 + 1), "expected_version": 0})
    assert refusal(response) == (413, "limit_exceeded")


def test_a_plan_comment_needs_its_passage(task):
    response = task.request("POST", "/plan_comments", captures.plan_comment(selected_text=" "))
    assert refusal(response) == (400, "validation_error")


def test_a_plan_comment_outlives_the_text_that_it_quotes(task, session):
    comment = task.add(captures.plan_comment(), "plan_comments")
    ok(task.request("PUT", "/plan", {"content": "Something else", "expected_version": 0}))
    ok(session.send(plan=[comment]))
    assert "> Step one" in session.messages()[0]["content"]
