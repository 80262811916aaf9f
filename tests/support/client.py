"""Drives a running Kandev through its public interfaces, as a script would."""

import json
import os
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass

import requests
from websockets.sync.client import connect

from tests.support import captures

TOKEN = "token-for-tests"


def eventually(probe, seconds=20):
    """The first true value of `probe()`."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.02)
    return value


def ok(response, status=None):
    assert response.status_code == status if status else response.ok, (response.status_code, response.text)
    return response.json() if response.content else None


def refusal(response):
    return response.status_code, response.json()["code"]


class Client:
    def __init__(self, url, environment, workspace):
        self.url, self.environment, self.workspace = url, environment, workspace

    def request(self, method, path, body=None, **options):
        """`path` is below /api/v1."""
        headers = {"Authorization": f"Bearer {TOKEN}", **options.pop("headers", {})}
        return requests.request(
            method, f"{self.url}/api/v1{path}", json=body, headers=headers, timeout=60, **options
        )

    def page(self, path, **headers):
        return requests.get(
            self.url + path, headers={"Authorization": f"Bearer {TOKEN}", **headers}, timeout=60
        )

    def command(self, *arguments, **options):
        options = {"cwd": self.workspace, "capture_output": True, "text": True, "timeout": 60} | options
        return subprocess.run(
            [sys.executable, "-m", "kandev", *arguments], env=os.environ | self.environment, **options
        )

    def socket(self):
        url = self.url.replace("http", "ws") + "/ws"
        return Socket(
            connect(url, additional_headers={"Authorization": f"Bearer {TOKEN}"}, max_size=None, proxy=None)
        )

    def new_task(self, title="Fix the shop", path=None):
        return Task(
            self,
            ok(self.request("POST", "/tasks", {"title": title, "path": str(path or self.workspace)}))["id"],
        )


@dataclass
class Task:
    client: Client
    id: str

    def request(self, method, path="", body=None, **options):
        return self.client.request(method, f"/tasks/{self.id}{path}", body, **options)

    def new_session(self, agent="handoff"):
        return Session(self, ok(self.request("POST", "/sessions", {"agent": agent}), 201)["id"])

    def upload(self, content=None, name="shot.png"):
        files = {"file": (name, captures.png() if content is None else content)}
        return ok(self.client.request("POST", "/attachments", data={"task_id": self.id}, files=files), 201)[
            "id"
        ]

    def add(self, item, topic="preview_feedback"):
        """Creates a pending item and returns it as stored."""
        snapshot = ok(self.request("POST", f"/{topic}", item), 201)
        return next(stored for stored in snapshot["items"] if stored["id"] == item["id"])

    def pending(self, topic="preview_feedback"):
        return ok(self.request("GET", f"/{topic}"))


@dataclass
class Session:
    task: Task
    id: str

    def request(self, method, path="", body=None, **options):
        return self.task.request(method, f"/sessions/{self.id}{path}", body, **options)

    def send(self, content="", feedback=(), plan=(), **fields):
        def refs(items):
            return [{"id": item["id"], "version": item["version"]} for item in items]

        body = {"content": content, "preview_feedback_refs": refs(feedback), "plan_comment_refs": refs(plan)}
        return self.request("POST", "/messages", {"client_message_id": str(uuid.uuid4()), **body, **fields})

    def messages(self, **where):
        found = ok(self.request("GET", "/messages"))["messages"]
        return [message for message in found if where.items() <= message.items()]

    def queue(self):
        return ok(self.request("GET", "/queue"))

    def state(self):
        return ok(self.request("GET"))["state"]

    def reaches(self, state, seconds=20):
        try:
            eventually(lambda: self.state() == state, seconds)
        except AssertionError:
            raise AssertionError(f"{self.state()}, not {state}: {self.messages(type='error')}") from None
        return self


class Socket:
    def __init__(self, connection):
        self.connection, self.notifications = connection, []

    def __enter__(self):
        self.connection = self.connection.__enter__()
        return self

    def __exit__(self, *_error):
        self.connection.close()

    def ask(self, action, **payload):
        """The answering frame."""
        request_id = str(uuid.uuid4())
        self.connection.send(
            json.dumps({"id": request_id, "type": "request", "action": action, "payload": payload})
        )
        while (frame := self.receive()).get("id") != request_id:
            self.notifications.append(frame)
        return frame

    def receive(self):
        return json.loads(self.connection.recv(timeout=20))

    def notified(self, action, where=lambda payload: True):
        while True:
            frame = self.notifications.pop(0) if self.notifications else self.receive()
            if frame["action"] == action and where(frame["payload"]):
                return frame["payload"]
