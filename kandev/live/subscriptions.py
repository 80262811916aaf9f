"""What a socket has seen of a task, and the frames that bring it up to date."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from contextvars import copy_context
from typing import Any, ClassVar

import msgspec

from kandev import overview, pending
from kandev.conversations import messages, queue
from kandev.conversations.sessions import sessions_of
from kandev.core.changes import Topic, revisions, watchers
from kandev.core.database import db
from kandev.core.errors import NotFound
from kandev.core.faults import StorageFault
from kandev.core.schemas import Schema
from kandev.delivery.send import COLLECTIONS
from kandev.plans import get_plan
from kandev.tasks import Task, get_task

# Busy threads share the interpreter equally, so a hundred sockets that read at once would starve requests
# and agents. Changes that come while a socket waits here cost it no further read.
# In threads of their own, because the C allocator keeps memory for each thread that has read.
_readers = ThreadPoolExecutor(2)


class Subscription(ABC):
    """Made from a request of its schema. It has news at its start, and when one of its topics changes."""

    schema: ClassVar[type[Any]]
    topics: ClassVar[tuple[Topic, ...]] = tuple(Topic)

    def __init__(self, task_id: str | None):
        self.task_id = task_id
        self._watches = ExitStack()
        self._stale = True

    def start(self, wake: Callable[[], object]) -> None:
        def changed() -> None:
            self._stale = True
            wake()

        self._watches.enter_context(watchers().watch(changed, self.task_id, self.topics))

    def stop(self) -> None:
        self._watches.close()

    def news(self) -> list[str]:
        return _readers.submit(copy_context().run, self._catch_up).result() if self._stale else []

    def _catch_up(self) -> list[str]:
        # A read that began before the flag is cleared could miss the change that set it.
        db.session.close()
        with closing(db.session):
            self._stale = False
            try:
                return self._read()
            except StorageFault:
                self._stale = True
                raise

    @abstractmethod
    def _read(self) -> list[str]: ...


class ListSubscription(Subscription):
    """Says that the list of tasks is stale."""

    schema = Schema
    topics = overview.TOPICS

    def __init__(self, request: Schema):
        super().__init__(None)

    def _read(self) -> list[str]:
        return [notification("tasks.changed", {})]


class TaskSubscription(Subscription):
    task_id: str

    def __init__(self, task_id: str):
        super().__init__(task_id)
        self._seen: dict[Topic, int] = {}
        self._ended = False

    def _read(self) -> list[str]:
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

    def __init__(self, request: pending.OfTask):
        super().__init__(get_task(request.task_id).id)
        self._seen = revisions(self.task_id)

    def _frames(self, task: Task, changed: set[Topic], current: dict[Topic, int]) -> Iterator[str]:
        for topic in sorted(changed):
            about = {"task_id": task.id, "revision": current[topic]}
            payload = (
                COLLECTIONS[topic].snapshot_at(task.id, current[topic])
                if topic in COLLECTIONS
                else about | self._rows(topic)
            )
            yield notification(f"task.{topic}.changed", payload)

    def _rows(self, topic: Topic) -> dict[str, Any]:
        match topic:
            case Topic.SESSIONS:
                return {"sessions": [session.public() for session in sessions_of(self.task_id)]}
            case Topic.MESSAGES:
                changed = [
                    row
                    for session in sessions_of(self.task_id)
                    for row in messages.changed_since(session, self._seen[topic])
                ]
                return {"messages": [row.public() | {"session_id": row.session_id} for row in changed]}
            case Topic.QUEUE:
                return {
                    "queues": {session.id: queue.public(session) for session in sessions_of(self.task_id)}
                }
            case Topic.TASK:
                return get_task(self.task_id).public()
            case Topic.PLAN:
                return get_plan(self.task_id).public()
        return {}

    def _farewell(self) -> str:
        return notification("task.deleted", {"task_id": self.task_id})


def notification(action: str, payload: object) -> str:
    return msgspec.json.encode({"type": "notification", "action": action, "payload": payload}).decode()
