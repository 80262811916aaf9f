"""What a socket has seen of a task, and the frames that bring it up to date."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import msgspec
from flask import render_template

from kandev import overview, pending
from kandev.conversations import messages, queue
from kandev.conversations.sessions import sessions_of
from kandev.core.changes import Topic, revisions
from kandev.core.errors import NotFound
from kandev.core.schemas import Count, Id, Schema
from kandev.delivery.send import COLLECTIONS
from kandev.plans import get_plan
from kandev.tasks import Task, get_task
from kandev.web.workbench import Workbench


class Subscription(ABC):
    """Made from a request of its schema. It is asked for news when one of its topics changes."""

    schema: ClassVar[type[Any]]
    topics: ClassVar[tuple[Topic, ...]] = tuple(Topic)
    task_id: str | None = None

    @abstractmethod
    def __init__(self, request: Any): ...

    @abstractmethod
    def news(self) -> list[str]: ...


class ListSubscription(Subscription):
    """Says that the list of tasks is stale, starting at once."""

    schema = Schema
    topics = overview.TOPICS

    def __init__(self, request: Schema):
        self._seen: object = None

    def news(self) -> list[str]:
        seen, self._seen = self._seen, overview.version()
        return [] if seen == self._seen else [_notification("tasks.changed", {})]


class TaskSubscription(Subscription):
    task_id: str

    def __init__(self, request: pending.OfTask):
        self.task_id = get_task(request.task_id).id
        self._seen = revisions(self.task_id)
        self._ended = False

    def news(self) -> list[str]:
        if self._ended:
            return []
        try:
            task = get_task(self.task_id)
        except NotFound:
            self._ended = True
            return [self._farewell()]
        # Read before the rows, so that a commit in between is pushed twice and never missed.
        current = revisions(task.id)
        changed = {topic for topic in Topic if current[topic] != self._seen.get(topic)}
        frames = list(self._frames(task, changed, current)) if changed else []
        self._seen = current
        return frames

    @abstractmethod
    def _frames(self, task: Task, changed: set[Topic], current: dict[Topic, int]) -> Iterator[str]: ...

    @abstractmethod
    def _farewell(self) -> str: ...


class JsonSubscription(TaskSubscription):
    schema = pending.OfTask

    def _frames(self, task: Task, changed: set[Topic], current: dict[Topic, int]) -> Iterator[str]:
        for topic in sorted(changed):
            about = {"task_id": task.id, "revision": current[topic]}
            payload = (
                COLLECTIONS[topic].snapshot(task.id) if topic in COLLECTIONS else about | self._rows(topic)
            )
            yield _notification(f"task.{topic}.changed", payload)

    def _rows(self, topic: Topic) -> dict[str, Any]:
        sessions = sessions_of(self.task_id)
        match topic:
            case Topic.SESSIONS:
                return {"sessions": [session.public() for session in sessions]}
            case Topic.MESSAGES:
                changed = [
                    row for session in sessions for row in messages.changed_since(session, self._seen[topic])
                ]
                return {"messages": [row.public() | {"session_id": row.session_id} for row in changed]}
            case Topic.QUEUE:
                return {"queues": {session.id: queue.public(session) for session in sessions}}
            case Topic.TASK:
                return get_task(self.task_id).public()
            case Topic.PLAN:
                return get_plan(self.task_id).public()
        return {}

    def _farewell(self) -> str:
        return _notification("task.deleted", {"task_id": self.task_id})


def _notification(action: str, payload: object) -> str:
    return msgspec.json.encode({"type": "notification", "action": action, "payload": payload}).decode()


class PageCursor(pending.OfTask):
    """How far the page's transcript goes."""

    session_id: Id | None
    revision: Count
    position: Count


class PageSubscription(TaskSubscription):
    """Starts with every fragment, which is how a page catches up after a reconnect."""

    schema = PageCursor

    def __init__(self, cursor: PageCursor):
        super().__init__(cursor)
        self._cursor = cursor
        self._seen = {}

    def _frames(self, task: Task, changed: set[Topic], current: dict[Topic, int]) -> Iterator[str]:
        cursor = self._cursor
        bench = Workbench(task, cursor.session_id, current)
        news = messages.changed_since(bench.session, cursor.revision) if bench.session else []
        position = max([cursor.position, *(message.position or 0 for message in news)])
        yield render_template(
            "workbench/_news.html",
            bench=bench,
            changed=changed,
            news=news,
            shown=cursor.position,
            position=position,
        )
        cursor.revision, cursor.position = current[Topic.MESSAGES], position

    def _farewell(self) -> str:
        return render_template("workbench/_deleted.html")


SUBSCRIPTIONS: dict[str, type[Subscription]] = {
    "task.subscribe": JsonSubscription,
    "tasks.subscribe": ListSubscription,
    "page.subscribe": PageSubscription,
}
