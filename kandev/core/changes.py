"""Each transaction bumps the revision of the topics that it changed, and watchers of those are woken."""

import random
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

import sqlalchemy as sa
from flask import current_app
from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.database import Model, after_commit, db
from kandev.core.faults import explained

POLL_SECONDS = 0.2
_CHANNEL = "kandev_changes"


class Topic(StrEnum):
    TASK = "task"
    SESSIONS = "sessions"
    MESSAGES = "messages"
    QUEUE = "queue"
    FEEDBACK = "preview_feedback"
    PLAN = "plan"
    PLAN_COMMENTS = "plan_comments"
    PREVIEWS = "previews"
    DEV_SERVERS = "dev_servers"
    SHARES = "shares"
    REVIEW = "review"


class Revision(Model):
    __tablename__ = "revisions"

    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True)
    topic: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[int] = mapped_column(sa.BigInteger)


# SQLite and PostgreSQL spell this upsert alike; SQLAlchemy has no construct for both.
_BUMP = sa.text(
    "INSERT INTO revisions (task_id, topic, revision) VALUES (:task_id, :topic, 1) "
    "ON CONFLICT (task_id, topic) DO UPDATE SET revision = revisions.revision + 1 RETURNING revision"
)
_OF_TASK = sa.select(Revision.topic, Revision.revision).where(Revision.task_id == sa.bindparam("task_id"))


def bump(task_id: str, topic: Topic) -> int:
    # Through the connection, so that rows which the caller is still changing are not flushed.
    revision: int = db.session.connection().execute(_BUMP, {"task_id": task_id, "topic": topic}).scalar_one()
    after_commit(lambda: watchers().wake(task_id, topic, revision))
    _tell_the_server()
    return revision


def announce_deletion(task_id: str) -> None:
    for topic in Topic:
        after_commit(partial(watchers().wake, task_id, topic, 0))
    _tell_the_server()


def _tell_the_server() -> None:
    """Unless this is the server. Either signal takes effect with the commit."""
    if not watchers().following:
        connection = db.session.connection()
        sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql(
            f"PRAGMA user_version = {random.getrandbits(31)}" if sqlite else f"NOTIFY {_CHANNEL}"
        )


def revisions(task_id: str) -> dict[Topic, int]:
    stored = dict(db.session.execute(_OF_TASK, {"task_id": task_id}).all())
    return {topic: stored.get(topic, 0) for topic in Topic}


def watchers() -> "Watchers":
    found: Watchers = current_app.extensions["kandev.watchers"]
    return found


@dataclass(frozen=True, eq=False)
class _Watch:
    wake: Callable[[], object]
    task_id: str | None
    topics: Collection[str]


class Watchers:
    def __init__(self) -> None:
        self._watches: set[_Watch] = set()
        self._announced: dict[tuple[str, str], int] = {}
        self.following = False

    @contextmanager
    def watch(
        self, wake: Callable[[], object], task_id: str | None = None, topics: Collection[str] = tuple(Topic)
    ) -> Iterator[None]:
        """`wake` runs in the writer's thread, so it only signals; the reader then reads the rows."""
        watch = _Watch(wake, task_id, topics)
        self._watches.add(watch)
        try:
            yield
        finally:
            self._watches.discard(watch)

    def wake(self, task_id: str, topic: str, revision: int) -> None:
        if revision:
            self._announced[task_id, topic] = revision
        else:
            self._announced.pop((task_id, topic), None)
        for watch in self._watches.copy():
            if watch.task_id in (None, task_id) and topic in watch.topics:
                watch.wake()

    def wake_all(self) -> None:
        for watch in self._watches.copy():
            watch.wake()

    def follow_other_processes(self, connection: sa.Connection, stopping: threading.Event) -> None:
        """Wakes watchers for the commits of commands, until `stopping` is set or the connection fails."""
        self.following = True
        signals = _stamps if connection.dialect.name == "sqlite" else _notifications
        with explained():
            for _signal in signals(connection, stopping):
                self._wake_unannounced(connection)

    def _wake_unannounced(self, connection: sa.Connection) -> None:
        deleted = set(self._announced.copy())
        with connection.begin():
            rows = connection.execute(sa.select(Revision.__table__)).all()
        for task_id, topic, revision in rows:
            deleted.discard((task_id, topic))
            if revision > self._announced.get((task_id, topic), 0):
                self.wake(task_id, topic, revision)
        for key in deleted:
            self.wake(*key, 0)


def _stamps(connection: sa.Connection, stopping: threading.Event) -> Iterator[None]:
    """Yields at the start, and when the number in the file's header has changed."""
    seen = None
    while not stopping.is_set():
        [[stamp]] = connection.connection.cursor().execute("PRAGMA user_version").fetchall()
        if stamp != seen:
            seen = stamp
            yield
        stopping.wait(POLL_SECONDS)


def _notifications(connection: sa.Connection, stopping: threading.Event) -> Iterator[None]:
    """Yields at the start, for what happened while nobody listened, and then for each notification."""
    with connection.begin():
        connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
    yield
    psycopg: Any = connection.connection.driver_connection
    while not stopping.is_set():
        if list(psycopg.notifies(timeout=0.1, stop_after=1)):
            yield
