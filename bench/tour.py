"""Uses each route that writes, and each socket action, once. It leaves about as much as it found."""

import json
import re
import uuid

from tests.review import folders
from tests.support import captures
from tests.support.client import TOKEN, Session, Task, eventually, ok
from tests.support.github import GITHUB_TOKEN

PAGE = {"source_label": "localhost:5173", "route": "/"}


def take(watch, crowd, repository):
    for stop in (pending_items, subscriptions, a_turn, the_queue, an_agent, previews, shares, logins):
        stop(watch, crowd)
    tasks(watch, repository)


def _of(owner):
    return f"/tasks/{owner.id}" if isinstance(owner, Task) else f"{_of(owner.task)}/sessions/{owner.id}"


def _message(content, feedback=()):
    refs = [{"id": item["id"], "version": item["version"]} for item in feedback]
    return {"client_message_id": str(uuid.uuid4()), "content": content, "preview_feedback_refs": refs}


def pending_items(watch, crowd):
    task = crowd.task
    with task.client.socket() as socket:
        for topic, make in [("preview_feedback", captures.element), ("plan_comments", captures.plan_comment)]:
            path, item = f"{_of(task)}/{topic}", make()
            watch.api("POST", path, item)
            watch.api("PATCH", f"{path}/{item['id']}", {"expected_version": 1, "comment": "Bolder"})
            watch.api("DELETE", f"{path}/{item['id']}", {"expected_version": 2})
            item = make()
            for verb, payload in [
                ("create", item),
                ("update", {"id": item["id"], "expected_version": 1, "comment": "Bolder"}),
                ("delete", {"id": item["id"], "expected_version": 2}),
                ("list", {}),
            ]:
                watch.ask(socket, f"task.{topic}.{verb}", task_id=task.id, **payload)
    watch.page("POST", f"{_of(task)}/markers", json=PAGE)
    upload = {"data": {"task_id": task.id}, "files": {"file": ("shot.png", captures.png((1280, 720)))}}
    watch.api("DELETE", f"/attachments/{watch.api('POST', '/attachments', **upload)['id']}")
    plan = ok(task.request("GET", "/plan"))
    watch.api(
        "PUT", f"{_of(task)}/plan", {"content": plan["content"] + "!", "expected_version": plan["version"]}
    )


def clearing(watch, crowd, count):
    """Each in turn takes all the pending items, which are then made again."""
    task = crowd.task
    with task.client.socket() as socket:
        for topic in ("preview_feedback", "plan_comments"):
            revision = task.pending(topic)["revision"]
            watch.ask(socket, f"task.{topic}.clear", task_id=task.id, expected_revision=revision)
    crowd.add_pending(count)
    watch.api(
        "DELETE",
        f"{_of(task)}/plan_comments",
        {"expected_revision": task.pending("plan_comments")["revision"]},
    )
    with watch.timing("POST /api/v1/S/messages, with every pending item"):
        ok(crowd.session.send(feedback=task.pending()["items"]))


def subscriptions(watch, crowd):
    page = crowd.task.client.page(f"{_of(crowd.task)}?session={crowd.session.id}").text
    revision, position = map(
        int, re.search(r'id="cursor" data-revision="(\d+)" data-position="(\d+)', page).groups()
    )
    cursor = {"session_id": crowd.session.id, "revision": revision, "position": position}
    watch.subscribe("page.subscribe", 2, task_id=crowd.task.id, **cursor)
    watch.subscribe("task.subscribe", 1, task_id=crowd.task.id)
    watch.subscribe("tasks.subscribe", 2)


def a_turn(watch, crowd):
    task, session = crowd.task, _of(crowd.session)
    comment = uuid.uuid4().hex
    sent = watch.api(
        "POST", f"{session}/messages", _message("Go", [task.add(captures.element(comment=comment))])
    )
    watch.api("POST", f"{session}/messages/{sent['id']}/checkpoint")
    folders.write(task.client.workspace, {"index.html": comment})
    watch.api("POST", f"{session}/review")
    for method in ("POST", "DELETE"):
        watch.api(method, f"{_of(task)}/turns/{sent['id']}/revert")
    watch.api("DELETE", f"{_of(task)}/review/sightings")
    watch.page("POST", f"{_of(task)}/review/anchors", json=PAGE)
    [item] = [item for item in folders.items(task) if item["comment"] == comment]
    sighting = {"round": item["round"], "viewport_width": 1280, "element": captures.HEADING}
    watch.api("POST", f"{_of(task)}/review/{item['id']}/sighting", data={"sighting": json.dumps(sighting)})
    watch.api("POST", f"{_of(task)}/review/{item['id']}/reopen", {"comment": "Still wrong"})
    again = task.pending()["items"][-1]
    with folders.HandOff(crowd.session, [again]):
        pass
    [item] = [item for item in folders.items(task) if item["comment"] == again["comment"]]
    watch.api("POST", f"{_of(task)}/review/{item['id']}/accept")


def the_queue(watch, crowd):
    session = _of(crowd.busy)
    entry = ok(crowd.busy.send("Later"))["id"]
    watch.api("PATCH", f"{session}/queue/{entry}", {"content": "Much later"})
    watch.api("DELETE", f"{session}/queue/{entry}")
    watch.api("POST", f"{session}/messages/{entry}/resend")
    watch.api("DELETE", f"{session}/queue/{entry}")
    watch.api("POST", f"{session}/queue/resume")


def an_agent(watch, crowd):
    task = crowd.task
    session = Session(task, watch.api("POST", f"{_of(task)}/sessions", {"agent": "asking"})["id"]).reaches(
        "IDLE"
    )
    watch.api("PUT", f"{_of(session)}/options/mode", {"value": "default"})
    ok(session.send("Go"))
    [request] = eventually(lambda: session.messages(type="permission_request"))
    watch.api("POST", f"{_of(session)}/messages/{request['id']}/answer", {"option_id": "allow_once"})
    watch.api("POST", f"{_of(session)}/stop")
    watch.api("POST", f"{_of(session.reaches('CANCELLED'))}/complete")
    watch.api("DELETE", _of(session))
    opened = watch.page("POST", f"{_of(task)}/sessions", data={"agent": "claude"}).headers["HX-Redirect"]
    session = Session(task, opened.rpartition("=")[2]).reaches("IDLE")
    watch.api("POST", f"{_of(session)}/install")
    ok(session.reaches("FAILED").request("DELETE"))


def previews(watch, crowd):
    task = _of(crowd.task)
    watch.api(
        "DELETE", f"{task}/previews/{watch.api('POST', f'{task}/previews', {'path': 'index.html'})['id']}"
    )
    watch.api("POST", f"{task}/dev_server", {"command": "sleep 600"})
    watch.api("DELETE", f"{task}/dev_server")


def shares(watch, crowd):
    session = _of(crowd.shared)
    ok(crowd.shared.send("One more thing"))
    digest = re.search(r'name="digest" value="(\w+)', watch.page("POST", f"{session}/share/previews").text)[1]
    watch.page(
        "POST", f"{session}/share", data={"digest": digest, "share_id": (share_id := str(uuid.uuid4()))}
    )
    for published in (share_id, watch.api("POST", f"{session}/shares", {})["id"]):
        watch.api("DELETE", f"/shares/{published}")
    watch.page("PUT", "/settings/github/token", data={"github_token": GITHUB_TOKEN})
    watch.page("DELETE", "/settings/github/token")


def logins(watch, crowd):
    watch.page("POST", "/phone-links")
    watch.page("POST", "/login", data={"token": TOKEN})
    watch.page("DELETE", "/login")


def tasks(watch, repository):
    client = watch.client
    created = watch.api("POST", "/tasks", {"path": str(repository), "worktree": True})
    task = f"/tasks/{created['id']}"
    folders.write(client.workspace / created["workspace_path"], {"new.txt": "New"})
    watch.api("POST", f"{task}/commits", {"message": "Add a file"})
    watch.api("PATCH", task, {"title": "Renamed"})
    watch.api("DELETE", task)
    task = watch.page("POST", "/tasks", data={"path": str(repository), "agent": "handoff"}).headers[
        "HX-Redirect"
    ]
    watch.api("PUT", f"{task}/folder", {"path": str(repository)})
    watch.api("DELETE", task)


def imports(watch, transcript):
    [recent] = ok(watch.client.request("GET", "/imports/recent"))["conversations"]
    for path, options in [
        ("/imports", {"files": {"file": transcript.read_bytes()}}),
        (f"/imports/recent/{recent['id']}", {}),
    ]:
        ok(watch.client.request("DELETE", f"/tasks/{watch.api('POST', path, **options)['task_id']}"))


def commands(watch, crowd, transcript, folder):
    watch.command("feedback list", crowd.task.id)
    watch.command("inbox", "--task", crowd.task.id)
    watch.command("import", transcript)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    }
    watch.command(
        "mcp", input=json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    )
    watch.command("share export", crowd.shared.id, "--out", folder / "export")
    watch.command("share publish", crowd.shared.id, "--yes")
    watch.command("share list")
    watch.command("share revoke", ok(crowd.shared.request("GET", "/shares"))["shares"][0]["id"])
    watch.command("backup", folder / "backup")
    for name in ("doctor", "sweep", "token"):
        watch.command(name)
