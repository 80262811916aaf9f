"""Fills a Kandev with many rows of every kind, and lists the addresses that read them."""

import json
from dataclasses import dataclass

from kandev import tasks
from kandev.conversations import messages
from kandev.conversations.models import HANDOFF, Message, Session, State
from kandev.conversations.sessions import changing_session
from kandev.core.database import db, transaction
from tests.review import folders
from tests.support import captures, client
from tests.support.client import eventually, ok

TOPIC = "preview_feedback"


def add_messages(app, session, rows):
    with app.app_context(), changing_session(session.task.id, session.id) as stored:
        messages.append(
            stored, *(Message(role=r.role, type=r.type, content=r.content, data=r.data) for r in rows)
        )


def add_tasks(app, folder, count):
    with app.app_context(), transaction():
        added = [tasks.drafted(str(folder), f"Task {number}") for number in range(count)]
        db.session.add_all(added)
        db.session.flush()
        db.session.add_all(Session(task_id=task.id, agent=HANDOFF, state=State.IDLE) for task in added)


@dataclass
class Crowd:
    """A task with two hand-off sessions, of which one is shared, and another task's session in a turn."""

    task: client.Task
    session: client.Session
    shared: client.Session
    busy: client.Session

    @classmethod
    def begin(cls, kandev):
        """It needs GitHub, and an agent named `scripted` whose first turn never ends."""
        (elsewhere := kandev.workspace.with_name("busy")).mkdir()
        task, other = kandev.new_task(), kandev.new_task(path=elsewhere)
        crowd = cls(task, task.new_session(), task.new_session(), other.new_session("scripted"))
        ok(crowd.busy.send("Keep at it"))
        eventually(lambda: crowd.busy.messages(delivery="sending"), 60)
        ok(crowd.shared.send("Look at this"))
        ok(task.request("PUT", "/plan", {"content": "Step one\n\nStep two", "expected_version": 0}))
        ok(task.request("POST", "/dev_server", {"command": "true"}))
        return crowd

    def grow(self, count):
        """So many more of each: sessions, turns, changed files, items to review, previews, shares and queue entries."""
        task = self.task
        for _ in range(count):
            name = f"{task.new_session().id}.html"
            sent = [task.add(captures.element()), task.add(captures.screenshot(task.upload()))]
            with folders.HandOff(self.session, sent):
                folders.write(task.client.workspace, {name: "<h1>Shop</h1>\n" * 50})
            ok(task.request("POST", "/previews", {"path": name}))
            ok(self.shared.request("POST", "/shares", {}))
            if len(self.busy.queue()["entries"]) < 9:
                ok(self.busy.send("Next", attachment_ids=[self.busy.task.upload()]))

    def add_pending(self, count):
        for number in range(count):
            self.task.add(captures.screenshot(self.task.upload()) if number % 10 == 2 else captures.element())
            self.task.add(captures.plan_comment(), "plan_comments")

    def addresses(self, app):
        """An address for each route that answers GET, by its endpoint. The socket is not among them."""
        usual, special = self._values()
        routes = app.url_map.bind("localhost")
        return {
            rule.endpoint: routes.build(
                rule.endpoint,
                {name: usual.get(name) for name in rule.arguments} | special.get(rule.endpoint, {}),
                "GET",
            )
            for rule in app.url_map.iter_rules()
            if "GET" in rule.methods and not rule.websocket
        }

    def _values(self):
        task = self.task
        region = next(item for item in folders.items(task) if item["capture"]["kind"] == "screenshot")
        sighting = {"sighting": json.dumps({"round": region["round"], "viewport_width": 1280})}
        ok(
            task.request(
                "POST", f"/review/{region['id']}/sighting", data=sighting, files={"image": captures.png()}
            )
        )
        changed = folders.listing(task)["files"][0]
        versions = {name: changed[name] for name in ("old", "new", "path")}
        rehearsal = self.shared.request("POST", "/shares?dry_run=true", {})
        preview = {"session_id": self.shared.id, "digest": rehearsal.headers["Snapshot-Digest"]}
        [first] = ok(self.session.request("GET", "/messages?limit=1"))["messages"]
        busy = {"task_id": self.busy.task.id, "session_id": self.busy.id}
        usual = {
            "task_id": task.id,
            "session_id": self.session.id,
            "message_id": first["id"],
            "topic": TOPIC,
            "item_id": task.pending()["items"][0]["id"],
            "attachment_id": task.upload(),
        }
        return usual, {
            "static": {"stamp": "any", "filename": "app.css"},
            "workbench.show": {"session": self.session.id},
            "workbench.earlier": {"before": 2**30},
            "workbench.entry_editor": busy | {"message_id": self.busy.queue()["entries"][0]["id"]},
            "api.messages.entries": busy,
            "api.review.image": {"item_id": region["id"]},
            "api.shares.index": {"session_id": self.shared.id},
            **dict.fromkeys(["review.diff", "api.review.diff"], versions),
            **dict.fromkeys(["shares.show_page", "shares.show_snapshot", "shares.download"], preview),
        }
