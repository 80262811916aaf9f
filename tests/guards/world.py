"""A Kandev that holds one of everything, and a request for each route that works in it."""

import json
import uuid
from pathlib import Path

from tests.agents import offers
from tests.guards.calls import Call, routes
from tests.review import folders
from tests.support import captures
from tests.support.client import TOKEN, eventually, ok
from tests.support.github import GITHUB_TOKEN
from tests.transcripts import samples


def feedback(text, **fields):
    """With every optional field."""
    element = {"tag": text, "outer_html": text, "classes": [text], "styles": {text: text}}
    element |= dict.fromkeys(("id", "role", "accessible_label", "visible_text", "selector"), text)
    element["source"] = {"file": text, "line": 3, "component": text}
    item = captures.text(
        **dict.fromkeys(("comment", "selected_text", "source_label", "page_title"), text),
        page_route=f"/{text}",
        page_hash_route=f"#/{text}",
        source_session_id="s1",
        element_snapshot=element,
        capture_rect=captures.RECT,
        diagnostics=[{"kind": "console", "text": text}],
    )
    item["text_anchor"] |= {"containing_element": element, "prefix": text, "suffix": text}
    return item | fields


def transcript(text):
    call = samples.claude("assistant", [samples.use("c1", text, **{text: text})], "m2", "m1")
    result = samples.claude("user", [samples.result("c1", text)], "m3", "m2")
    return samples.lines([*samples.chat(text, text, cwd=f"/{text}"), call, result])


class World:
    """`text` stands in every field that takes text, whether a user, a page, a file or an agent fills it."""

    def __init__(self, app, kandev, agent, text):
        self.app, self.kandev, self.text = app, kandev, text
        self.name = text.replace("/", "|")
        self.folder = folders.repository(kandev.workspace / self.name, {f"{self.name}.html": text})
        self.task = kandev.new_task(text, self.folder)
        self.session = self.task.new_session()
        self._fill()
        self._start_agent(agent)
        ok(kandev.request("POST", "/imports", files={"file": ("a.jsonl", transcript(text))}))

    def _fill(self):
        task, text = self.task, self.text
        self.attachment = task.upload(name=text)
        self.turn = self._turn(feedback(text), captures.screenshot(task.upload(), comment=text))
        self.item, self.region = folders.items(task)
        seen = feedback(f"{text} after")["element_snapshot"]
        self.call_to("api.review.report", path={"item_id": self.region["id"]}).send(self.app)
        sighting = json.dumps({"round": self.item["round"], "viewport_width": 1280, "element": seen})
        ok(task.request("POST", f"/review/{self.item['id']}/sighting", data={"sighting": sighting}))
        ok(task.request("PUT", "/plan", {"content": text, "expected_version": 0}))
        task.add(feedback(text))
        task.add(captures.plan_comment(comment=text, selected_text=text), "plan_comments")
        ok(task.request("POST", "/previews", {"path": f"{self.name}.html"}))
        (self.folder.parent / "log").write_text(text)
        ok(task.request("POST", "/dev_server", {"command": f"cat ../log # {text}"}))
        ok(self.session.request("POST", "/shares"))

    def _turn(self, *items):
        with folders.HandOff(self.session, [self.task.add(item) for item in items], self.text) as turn:
            (self.folder / self.name).write_text(f"{self.text}\n{uuid.uuid4()}\n")
        return turn

    def _start_agent(self, agent):
        """It asks for one permission after another, so its session stays busy."""
        text = self.text
        diff = {"type": "diff", "path": text, "oldText": "", "newText": text}
        output = {"type": "content", "content": {"type": "text", "text": text}}
        call = {"toolCallId": "c1", "title": text, "rawInput": {text: text}, "content": [diff, output]}
        steps = [
            text,
            offers.commands(text),
            {"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": text}},
            {"sessionUpdate": "plan", "entries": [{"content": text, "priority": "low", "status": "pending"}]},
            {"sessionUpdate": "tool_call", **call},
        ]
        agent.plays([*steps, *[{"ask": call}] * 50], session=offers.config_options(text, [text, "large"]))
        (folder := self.kandev.workspace / "other").mkdir()
        self.busy = self.kandev.new_task(text, folder).new_session("scripted")
        ok(self.busy.send(text, attachment_ids=[self.busy.task.upload(name=text)]))
        self._question()
        ok(self.busy.send(text))

    def _question(self):
        def unanswered():
            return [m for m in self.busy.messages(type="permission_request") if "answer" not in m["data"]]

        return eventually(unanswered, 60)[0]["id"]

    def call_to(self, endpoint, **changes):
        return self.call(
            next(route for route in routes(self.app) if route.rule.endpoint == endpoint), **changes
        )

    def call(self, route, **changes):
        """Prepares what the request needs, so it works once, whatever came before."""
        parts = self._api_sample(route.rule.endpoint) or self._page_sample(route.rule.endpoint) or {}
        usual = _ids(self.session) | {"topic": "preview_feedback", "turn_id": self.turn.id}
        usual |= {"attachment_id": self.attachment, "stamp": "x", "filename": "logo.svg"}
        usual["message_id"] = self.turn.id
        ids = usual | parts.pop("path", {}) | changes.pop("path", {})
        return Call(
            route, {name: ids.get(name, "unknown") for name in route.rule.arguments}, **parts | changes
        )

    def _api_sample(self, endpoint):
        task, session, folder = self.task, self.session, str(self.folder)
        match endpoint.removeprefix("api.") if endpoint.startswith("api.") else "":
            case "tasks.index":
                return {"query": {"search": ""}}
            case "tasks.create":
                return {"body": {"path": folder, "title": "New", "worktree": False, "setup_command": ""}}
            case "tasks.update":
                return {"path": self._spare(), "body": {"title": "New", "step": "done", "archived": False}}
            case "tasks.delete":
                return {"path": self._spare(), "body": {"discard": "nothing"}}
            case "tasks.relocate":
                return {"path": self._spare(), "body": {"path": folder}}
            case "tasks.commit":
                return {"path": self._worktree_with_a_change(), "body": {"message": "New"}}
            case "plans.update":
                version = ok(task.request("GET", "/plan"))["version"]
                return {"body": {"content": "New", "expected_version": version}}
            case "attachments.create":
                return {"form": {"task_id": task.id}, "files": {"file": ("new.png", captures.png())}}
            case "attachments.delete":
                return {"path": {"attachment_id": task.upload()}}
            case "comments.create_feedback":
                self._make_room()
                return {"body": feedback("New")}
            case "comments.create_plan_comment":
                return {"body": captures.plan_comment()}
            case "comments.update":
                return {"path": self._pending(), "body": {"expected_version": 1, "comment": "New"}}
            case "comments.delete":
                return {"path": self._pending(), "body": {"expected_version": 1}}
            case "comments.clear":
                return {"body": {"expected_revision": task.pending()["revision"]}}
            case "sessions.create":
                return {"body": {"agent": "handoff"}}
            case "sessions.delete" | "sessions.complete":
                return {"path": _ids(task.new_session())}
            case "sessions.options" | "sessions.show" | "messages.entries":
                return {"path": _ids(self.busy)}
            case "sessions.choose":
                return {"path": _ids(self.busy) | {"name": "model"}, "body": {"value": self.text}}
            case "messages.index":
                return {
                    "path": _ids(self.busy),
                    "query": {"after": self.busy.messages()[0]["id"], "limit": 9},
                }
            case "messages.create":
                return {"body": self._submission()}
            case "messages.answer":
                path = _ids(self.busy) | {"message_id": self._question()}
                return {"path": path, "body": {"option_id": "allow_once"}}
            case "messages.edit_entry":
                path, version = self._queued(), self.busy.queue()["entries"][-1]["version"]
                return {"path": path, "body": {"content": "New", "expected_version": version}}
            case "messages.cancel_entry":
                return {"path": self._queued()}
            case "messages.resend":
                path = self._queued()
                ok(self.busy.request("DELETE", f"/queue/{path['message_id']}"))
                return {"path": path}
            case "previews.create":
                return {"body": {"address": "http://localhost:9/cart?a=1#b", "url": None, "path": None}}
            case "previews.delete":
                return {"path": {"preview_id": ok(task.request("POST", "/previews", {"url": "9"}))["id"]}}
            case "previews.start_dev_server":
                eventually(lambda: ok(task.request("GET", "/dev_server"))["state"] in ("exited", "stopped"))
                return {"body": {"command": "true"}}
            case "review.changes":
                return {"query": {"turn": self.turn.id, "offset": 0}}
            case "review.diff":
                file = folders.listing(task, turn=self.turn.id)["files"][0]
                return {"query": {"old": file["old"], "new": file["new"], "path": file["path"]}}
            case "review.revert" | "review.undo_revert":
                return {"path": {"turn_id": self._turn().id}}
            case "review.start_turn":
                return {
                    "path": _ids(spare := self._spare_session()) | {"message_id": ok(spare.send("New"))["id"]}
                }
            case "review.report":
                [now] = [item["round"] for item in folders.items(task) if item["id"] == self.region["id"]]
                sighting = {"round": now, "viewport_width": 1280, "rect": captures.RECT}
                files = {"image": ("after.png", captures.png(colour="teal"))}
                return {
                    "path": {"item_id": self.region["id"]},
                    "form": {"sighting": sighting},
                    "files": files,
                }
            case "review.image":
                self.call_to("api.review.report").send(self.app)
                return {"path": {"item_id": self.region["id"]}}
            case "review.accept":
                return {"path": {"item_id": self.item["id"]}}
            case "review.reopen":
                self._turn(captures.element())
                return {"path": {"item_id": folders.items(task)[0]["id"]}, "body": {"comment": "New"}}
            case "shares.create":
                choices = {
                    "phrases": ["x"],
                    "omit": [9],
                    "include": ["1.1"],
                    "short_output": True,
                    "first": 1,
                }
                body = {"id": str(uuid.uuid4()), "digest": None, "choices": choices | {"last": 2}}
                return {"query": {"dry_run": False}, "body": body | {"backend": "github_gist"}}
            case "shares.delete":
                return {"path": {"share_id": ok(session.request("POST", "/shares"))["id"]}}
            case "imports.create":
                return {"files": {"file": ("new.jsonl", transcript("New"))}}
            case "imports.create_from_recent":
                recent = ok(self.kandev.request("GET", "/imports/recent"))["conversations"]
                return {"path": {"recent_id": recent[0]["id"]}}
        return None

    def _page_sample(self, endpoint):
        choices = {"phrases": "x", "omit": 9, "include": "1.1", "first": 1, "last": 2, "whole": "on"}
        match endpoint:
            case "review.changes" | "review.diff":
                return self._api_sample(f"api.{endpoint}")
            case "tasks.search":
                return {"query": {"search": self.text}}
            case "tasks.create":
                return {"form": {"path": str(self.folder), "title": "New", "agent": "handoff"}}
            case "workbench.show":
                return {"query": {"session": self.session.id, "preview": "none"}}
            case "workbench.earlier":
                return {"path": _ids(self.busy), "query": {"before": 99}}
            case "workbench.create_session":
                return {"form": {"agent": "handoff"}}
            case "workbench.entry_editor":
                return {"path": self._queued()}
            case "comments.editor":
                return {"path": self._pending()}
            case "comments.markers" | "review.anchors":
                return {"body": {"source_label": "localhost:5173", "route": "/", "hash_route": "#/a"}}
            case "login.new":
                return {"query": {"next": f"/{self.text}"}}
            case "login.create":
                return {"form": {"token": TOKEN, "next": "/"}}
            case "phone.create":
                return {"form": {"task_id": self.task.id}}
            case "settings.save_token":
                return {"form": {"github_token": GITHUB_TOKEN}}
            case "shares.create_preview":
                return {"form": choices}
            case "shares.show_page" | "shares.show_snapshot" | "shares.download":
                return {"path": {"digest": self._digest()}}
            case "shares.create":
                return {"form": {"digest": self._digest(), "share_id": str(uuid.uuid4())}}
        return None

    def _spare_session(self):
        (folder := self.kandev.workspace / str(uuid.uuid4())).mkdir()
        return self.kandev.new_task("Spare", folder).new_session()

    def _spare(self):
        return _ids(self._spare_session())

    def _worktree_with_a_change(self):
        for name, value in {"user.name": "Test", "user.email": "test@localhost"}.items():
            folders.git(self.folder, "config", name, value)
        task = ok(self.kandev.request("POST", "/tasks", {"path": str(self.folder), "worktree": True}))
        folders.write(Path(task["workspace_path"]), {self.name: "New"})
        return {"task_id": task["id"]}

    def _pending(self):
        self._make_room()
        return {"item_id": self.task.add(feedback(self.text))["id"]}

    def _make_room(self):
        """What was accepted must also be fit to show and to send."""
        if len(items := self.task.pending()["items"]) > 40:
            assert self.kandev.page(f"/tasks/{self.task.id}").ok
            ok(self.task.new_session().send(feedback=items))

    def _submission(self):
        comment = self.task.add(captures.plan_comment(), "plan_comments")
        return {
            "client_message_id": str(uuid.uuid4()),
            "content": "New",
            "preview_feedback_refs": [{"id": self._pending()["item_id"], "version": 1}],
            "plan_comment_refs": [{"id": comment["id"], "version": 1}],
            "attachment_ids": [self.task.upload()],
        }

    def _queued(self):
        for entry in self.busy.queue()["entries"][1:]:
            ok(self.busy.request("DELETE", f"/queue/{entry['id']}"))
        return _ids(self.busy) | {"message_id": ok(self.busy.send(self.text))["id"]}

    def _digest(self):
        return self.session.request("POST", "/shares?dry_run=true").headers["Snapshot-Digest"]


def _ids(session):
    return {"task_id": session.task.id, "session_id": session.id}
