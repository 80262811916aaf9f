from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import captures
from tests.support.client import ok, refusal


def test_send_consumes_exactly_the_referenced_items(task, session):
    image = task.upload()
    sent = [task.add(captures.element()), task.add(captures.screenshot(image))]
    unseen = task.add(captures.text())
    comment = task.add(captures.plan_comment(), "plan_comments")
    answer = ok(session.send("Please", feedback=sent, plan=[comment]), 201)
    [message] = session.messages()
    assert answer == {"id": message["id"], "delivery": "direct"}
    assert [attachment["id"] for attachment in message["attachments"]] == [image]
    assert task.pending() == {"task_id": task.id, "revision": 4, "items": [unseen]}
    assert task.pending("plan_comments") == {"task_id": task.id, "revision": 2, "items": []}


def test_a_message_needs_text_comments_or_a_file(task, session):
    assert refusal(session.send(" \n")) == (400, "validation_error")
    ok(session.send(feedback=[task.add(captures.element())]), 201)
    ok(session.send(plan=[task.add(captures.plan_comment(), "plan_comments")]), 201)
    ok(session.send(attachment_ids=[task.upload()]), 201)


def test_typed_text_alone_is_sent_as_it_is(session):
    ok(session.send("  Keep *this*\r\n```\n"))
    assert session.messages()[0]["content"] == "  Keep *this*\r\n```\n"


class TestARefusedSendChangesNothing:
    @pytest.fixture(autouse=True)
    def _pending(self, task, session):
        self.item = task.add(captures.screenshot(task.upload()))
        self.comment = task.add(captures.plan_comment(), "plan_comments")
        self.file = task.upload(b"notes", "notes.txt")
        self.whole = {"feedback": [self.item], "plan": [self.comment], "attachment_ids": [self.file]}
        yield
        assert session.messages() == []
        assert (task.pending()["revision"], task.pending("plan_comments")["revision"]) == (1, 1)
        ok(session.send(**self.whole), 201)

    def test_with_stale_feedback(self, task, session):
        response = session.send(**self.whole | {"feedback": [self.item | {"version": 2}]})
        assert refusal(response) == (409, "preview_feedback_changed")
        assert response.json()["details"]["snapshot"] == task.pending()

    def test_with_a_stale_plan_comment(self, task, session):
        response = session.send(**self.whole | {"plan": [self.comment | {"version": 2}]})
        assert refusal(response) == (409, "plan_comments_changed")
        assert response.json()["details"]["snapshot"] == task.pending("plan_comments")

    def test_with_another_tasks_feedback(self, kandev, session):
        foreign = kandev.new_task().add(captures.element())
        response = session.send(**self.whole | {"feedback": [self.item, foreign]})
        assert refusal(response) == (409, "preview_feedback_changed")

    def test_with_an_item_twice(self, session):
        assert refusal(session.send(**self.whole | {"feedback": [self.item] * 2})) == (
            400,
            "validation_error",
        )

    def test_with_a_file_that_is_missing_foreign_or_repeated(self, kandev, session):
        for other in ("missing", kandev.new_task().upload(), self.file):
            response = session.send(**self.whole | {"attachment_ids": [self.file, other]})
            assert refusal(response) == (409, "attachment_conflict")

    def test_with_eleven_files_and_screenshots(self, task, session):
        response = session.send(**self.whole | {"attachment_ids": [task.upload() for _ in range(10)]})
        assert refusal(response) == (413, "limit_exceeded")

    def test_with_over_a_hundred_mebibytes_attached(self, task, session):
        files = [task.upload(b"x" * 50 * 2**20, "big.bin") for _ in range(2)]
        assert refusal(session.send(**self.whole | {"attachment_ids": files})) == (413, "limit_exceeded")

    def test_with_a_prompt_over_a_mebibyte(self, session):
        assert refusal(session.send("x" * 2**20, **self.whole)) == (413, "limit_exceeded")


def test_an_exact_replay_gets_the_same_answer_and_an_altered_one_fails(task, session):
    request = {"feedback": [task.add(captures.screenshot(task.upload()))], "client_message_id": "once"}
    first = ok(session.send("Hi", **request), 201)
    later = task.add(captures.element())
    assert ok(session.send("Hi", **request), 200) == first
    for altered in (
        session.send("Hi!", **request),
        session.send("Hi", **request | {"feedback": [later]}),
        session.send("Hi", **request, attachment_ids=[task.upload()]),
        task.new_session().send("Hi", **request),
    ):
        assert refusal(altered) == (409, "conflict")
    assert len(session.messages()) == 1
    assert task.pending()["items"] == [later]


def test_twenty_racing_sends_of_the_same_items_deliver_them_once(task, agent):
    sessions = [task.new_session("scripted").reaches("IDLE"), task.new_session()]
    items = [task.add(captures.element()), task.add(captures.screenshot(task.upload()))]
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda number: sessions[number % 2].send(feedback=items), range(20)))
    assert sorted(answer.status_code for answer in answers) == [201] + [409] * 19
    assert {answer.json().get("code") for answer in answers} == {None, "preview_feedback_changed"}
    [message] = [message for session in sessions for message in session.reaches("IDLE").messages(role="user")]
    assert len(message["attachments"]) == 1
    assert len(agent.prompts()) == len(sessions[0].messages(role="user"))


def test_twenty_racing_retries_of_one_send_reach_the_agent_once(task, agent):
    session, item = task.new_session("scripted"), task.add(captures.element())
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda _: session.send(feedback=[item], client_message_id="once"), range(20)))
    assert sorted(answer.status_code for answer in answers) == [200] * 19 + [201]
    assert len({answer.text for answer in answers}) == 1
    assert [
        message["content"] for message in session.reaches("IDLE").messages(role="user")
    ] == agent.prompts()
    assert len(agent.prompts()) == 1


def test_messages_are_listed_in_pages_oldest_first(session):
    ids = [ok(session.send(text))["id"] for text in "abcd"]
    page = ok(session.request("GET", f"/messages?after={ids[0]}&limit=2"))["messages"]
    assert [message["content"] for message in page] == ["b", "c"]
    assert refusal(session.request("GET", "/messages?limit=0")) == (400, "validation_error")
