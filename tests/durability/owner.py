"""A seeded stand-in for the owner of one task, who keeps a model of what Kandev has acknowledged.

Every comment and message holds a mark of its own, by which it is traced to the agent.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import requests
import sqlalchemy as sa

from kandev.attachments.models import Attachment, Owner
from kandev.core.database import db
from kandev.handoff import inbox
from tests.support import captures
from tests.support.agents import ScriptedAgent, configure
from tests.support.client import eventually, ok

TOPICS = {"preview_feedback": "preview_feedback_refs", "plan_comments": "plan_comment_refs"}
MARKS = re.compile(r"mark\d+x").findall
MAX_TURNS = 1500


@dataclass
class Item:
    id: str
    topic: str
    comment: str
    image: str | None
    version: int = 1


@dataclass
class Sent:
    session: str
    marks: list[str]
    images: list[str]
    cancelled: bool = False


@dataclass
class Answer:
    status: int
    body: dict
    # How often the server died before it gave this answer.
    retried: int = 0

    def must_be(self, status, *if_retried):
        assert self.status == status or (self.retried and self.status in if_retried), self


@dataclass
class Model:
    pending: dict[str, Item] = field(default_factory=dict)
    # By the message's own mark.
    sent: dict[str, Sent] = field(default_factory=dict)
    staged: list[str] = field(default_factory=list)
    unanswered_uploads: int = 0
    # Each accepted request that has an id, with its answer.
    replayable: list = field(default_factory=list)


class TaskOwner:
    def __init__(self, seed, client, app, folder, await_server=None):
        self.random, self.client, self.app = random.Random(seed), client, app
        self.model, self.outcomes, self.taken, self.unanswered = Model(), Counter(), [], 0
        self._await_server, self._numbers = await_server, count(seed * 10**6)
        (folder := folder / f"agent-{seed}").mkdir()
        self.agent = ScriptedAgent(folder)
        self.agent.plays(*[[{"gate": "gate"}, "Done."]] * MAX_TURNS)
        configure(app.config["KANDEV"].home, folder.name, self.agent.command)
        task = client.new_task()
        ok(task.request("PUT", "/plan", {"content": "Step one", "expected_version": 0}))
        self.task = f"/tasks/{task.id}"
        self.task_id = task.id
        self.handoff, self.acp = (
            f"{self.task}/sessions/{task.new_session(agent).id}" for agent in ("handoff", folder.name)
        )

    def step(self):
        weights = {
            self.create: 8,
            self.edit: 3,
            self.delete: 2,
            self.clear: 1,
            self.stage: 1,
            self.send: 6,
            self.replay: 3,
            self.change_queue: 3,
            self.toggle_agent: 2,
            self.take_inbox: 1,
        }
        [action] = self.random.choices(list(weights), list(weights.values()))
        self.outcomes[action.__name__, action()] += 1

    def create(self):
        kind = self.random.choice(["text", "element", "screenshot", "plan_comment"])
        if len(self.model.pending) >= 10:
            return "enough"
        image = self._upload() if kind == "screenshot" else None
        fields = {"id": self._mark(), "comment": self._mark()}
        body = captures.screenshot(image, **fields) if image else getattr(captures, kind)(**fields)
        topic = "plan_comments" if kind == "plan_comment" else "preview_feedback"
        self._ask("POST", f"{self.task}/{topic}", body).must_be(201)
        self.model.pending[body["id"]] = Item(body["id"], topic, body["comment"], image)
        self.model.replayable.append((f"{self.task}/{topic}", body, None))
        return kind

    def edit(self):
        for item in self._some_items(1):
            stale, comment = self._is_stale(), self._mark()
            body = {"expected_version": item.version + stale, "comment": comment}
            self._ask("PATCH", f"{self.task}/{item.topic}/{item.id}", body).must_be(
                409 if stale else 200, 409
            )
            if stale:
                return "stale"
            item.comment, item.version = comment, item.version + 1
            return "done"
        return "nothing"

    def delete(self):
        for item in self._some_items(1):
            stale = self._is_stale()
            answer = self._ask(
                "DELETE", f"{self.task}/{item.topic}/{item.id}", {"expected_version": item.version + stale}
            )
            if stale:
                answer.must_be(409)
                return "stale"
            answer.must_be(200, 404)
            del self.model.pending[item.id]
            return "done"
        return "nothing"

    def clear(self):
        topic, stale = self.random.choice(list(TOPICS)), self._is_stale()
        revision = self._read(f"{self.task}/{topic}")["revision"] + stale
        self._ask("DELETE", f"{self.task}/{topic}", {"expected_revision": revision}).must_be(
            409 if stale else 200, 409
        )
        if stale:
            return "stale"
        self.model.pending = {key: item for key, item in self.model.pending.items() if item.topic != topic}
        return "done"

    def stage(self):
        self.model.staged.append(self._upload())
        return "done"

    def send(self):
        items, files = self._some_items(self.random.randrange(5)), self.model.staged[:2]
        session, mark = self.random.choice([self.handoff, self.acp, self.acp]), self._mark()
        stale = bool(items) and self._is_stale()
        body = {"client_message_id": mark, "content": mark, "attachment_ids": files}
        for item in items:
            version = item.version + (stale and item is items[-1])
            body.setdefault(TOPICS[item.topic], []).append({"id": item.id, "version": version})
        answer = self._ask("POST", f"{session}/messages", body)
        if stale:
            answer.must_be(409)
            return "stale"
        if answer.body.get("code") == "queue_full":
            return "queue_full"
        answer.must_be(201, 200)
        marks = [mark, *(self.model.pending.pop(item.id).comment for item in items)]
        self.model.sent[mark] = Sent(session, marks, [*files, *(item.image for item in items if item.image)])
        self.model.staged = self.model.staged[2:]
        self.model.replayable.append((f"{session}/messages", body, answer.body))
        return answer.body["delivery"]

    def replay(self):
        """However late, it changes nothing."""
        if not self.model.replayable:
            return "nothing"
        path, body, first = self.random.choice(self.model.replayable)
        answer = self._ask("POST", path, body)
        answer.must_be(200 if first else 201)
        assert first in (None, answer.body)
        return "send" if first else "create"

    def change_queue(self):
        queue = self._read(f"{self.acp}/queue")
        if queue["paused"]:
            self._ask("POST", f"{self.acp}/queue/resume").must_be(204)
            return "resumed"
        if not (entries := queue["entries"] + queue["cancelled"]):
            return "nothing"
        entry = self.random.choice(entries)
        sent = self._sent_as(entry)
        mark = self._mark() if self.random.random() < 0.5 else None
        if sent.cancelled:
            outcome, request = "restored", ("POST", f"{self.acp}/messages/{entry['id']}/resend")
        elif mark:
            edited = {"content": f"{mark}\n\n{entry['content']}"}
            outcome, request = "edited", ("PATCH", f"{self.acp}/queue/{entry['id']}", edited)
        else:
            outcome, request = "cancelled", ("DELETE", f"{self.acp}/queue/{entry['id']}")
        # These carry no id, so a person looks before trying again.
        if answer := self._try(*request):
            assert answer.status in (200, 201, 204, 409), answer
            if answer.status == 409:
                return "refused"
        else:
            [now] = [each for each in self._messages(self.acp) if each["id"] == entry["id"]]
            if (now["content"], now["delivery"] == "cancelled") == (entry["content"], sent.cancelled):
                return "lost"
        sent.marks += [mark] if outcome == "edited" else []
        sent.cancelled = outcome == "cancelled"
        return outcome

    def toggle_agent(self):
        """While its gate is shut the agent stays in its turn, and the queue fills."""
        gate = self.agent.folder / "gate"
        gate.unlink() if gate.exists() else gate.touch()
        return "done"

    def take_inbox(self):
        with self.app.app_context(), inbox.taking([self.task_id]) as waiting:
            self.taken += [message.content for message in waiting]
        return "taken" if waiting else "nothing"

    def check(self):
        """Each acknowledged item is pending, sent or gone, as the model says, and each image has one owner."""
        pending = [item for topic in TOPICS for item in self._read(f"{self.task}/{topic}")["items"]]
        assert {
            item["id"]: (item["comment"], item["version"], item.get("screenshot_attachment_id"))
            for item in pending
        } == {item.id: (item.comment, item.version, item.image) for item in self.model.pending.values()}
        assert sorted(
            (
                session,
                sorted(MARKS(message["content"])),
                sorted(file["id"] for file in message["attachments"]),
                message["delivery"] == "cancelled",
            )
            for session in (self.handoff, self.acp)
            for message in self._messages(session)
        ) == sorted(
            (sent.session, sorted(sent.marks), sorted(sent.images), sent.cancelled)
            for sent in self.model.sent.values()
        )
        self._check_images()

    def _check_images(self):
        expected = dict.fromkeys(self.model.staged, Owner.STAGED)
        expected |= {item.image: Owner.FEEDBACK for item in self.model.pending.values() if item.image}
        expected |= {image: Owner.MESSAGE for sent in self.model.sent.values() for image in sent.images}
        held = sa.select(Attachment).where(
            Attachment.task_id == self.task_id, Attachment.owner != Owner.DISCARDED
        )
        with self.app.app_context():
            rows = db.session.scalars(held).all()
            assert all(row.path.read_bytes() == captures.png() for row in rows)
        assert {row.id: row.owner for row in rows if row.id in expected} == expected
        unknown = [row.owner for row in rows if row.id not in expected]
        assert set(unknown) <= {Owner.STAGED}
        assert len(unknown) <= self.model.unanswered_uploads

    def finish(self):
        """Lets everything go out. A message in doubt is sent again only if the agent never got it."""
        self.agent.open_gate()
        self.take_inbox()
        eventually(self._has_drained, 120)
        self.check()
        self.outcomes["finish", "cut off"] = sum(
            message["delivery"] == "unknown" for message in self._messages(self.acp)
        )
        for session, received in {self.handoff: self.taken, self.acp: self.agent.prompts()}.items():
            sent = [
                sent for sent in self.model.sent.values() if sent.session == session and not sent.cancelled
            ]
            assert sorted(sorted(MARKS(text)) for text in received) == sorted(
                sorted(each.marks) for each in sent
            )

    def _has_drained(self):
        self._ask("POST", f"{self.acp}/queue/resume")
        messages = self._messages(self.acp)
        if any(message["delivery"] in ("queued", "waiting", "sending") for message in messages):
            return False
        received = self.agent.prompts()
        for message in messages:
            if message["delivery"] in ("unknown", "failed") and message["content"] not in received:
                self._ask("POST", f"{self.acp}/messages/{message['id']}/resend").must_be(201)
                self.outcomes["finish", "resent"] += 1
                return False
        return True

    def _messages(self, session):
        # The queue first: an entry that leaves it meanwhile is then found in the transcript.
        queue = self._read(f"{session}/queue")
        found = [*queue["entries"], *queue["cancelled"], *self._read(f"{session}/messages")["messages"]]
        latest = {message["id"]: message for message in found}.values()
        return [
            message for message in latest if message["role"] == "user" and message["delivery"] != "resent"
        ]

    def _sent_as(self, message):
        [sent] = [self.model.sent[mark] for mark in MARKS(message["content"]) if mark in self.model.sent]
        return sent

    def _upload(self):
        files = {"file": ("shot.png", captures.png())}
        answer = self._ask("POST", "/attachments", data={"task_id": self.task_id}, files=files)
        answer.must_be(201)
        self.model.unanswered_uploads += answer.retried
        return answer.body["id"]

    def _read(self, path):
        answer = self._ask("GET", path)
        answer.must_be(200)
        return answer.body

    def _ask(self, *request, **options):
        before = self.unanswered
        while not (answer := self._try(*request, **options)):
            pass
        answer.retried = self.unanswered - before
        return answer

    def _try(self, *request, **options):
        try:
            response = self.client.request(*request, **options)
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            if not self._await_server:
                raise
            self.unanswered += 1
            self.client = self._await_server()
            return None
        return Answer(response.status_code, response.json() if response.content else {})

    def _some_items(self, most):
        items = list(self.model.pending.values())
        return self.random.sample(items, min(most, len(items)))

    def _is_stale(self):
        return self.random.random() < 0.15

    def _mark(self):
        return f"mark{next(self._numbers)}x"
