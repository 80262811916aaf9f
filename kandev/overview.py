"""Every task with its state and pending count, in a number of queries that does not grow with them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from kandev.conversations.models import Session, State
from kandev.core.changes import Topic
from kandev.core.database import db
from kandev.delivery.send import COLLECTIONS
from kandev.tasks import Task, all_tasks

TOPICS = (Topic.TASK, Topic.SESSIONS, Topic.FEEDBACK, Topic.PLAN_COMMENTS)
# A task shows the state of its newest session, unless another session is in one of these.
_URGENCY = {State.WAITING_FOR_INPUT.value: 2, State.RUNNING.value: 1}
_FIRST = 50


@dataclass(frozen=True)
class Summary:
    task: Task
    state: str | None
    pending: int

    def public(self) -> dict[str, object]:
        return self.task.public() | {"state": self.state, "pending": self.pending}


def summaries(search: str = "") -> list[Summary]:
    """The tasks whose title, folder or branch holds every word of the search, newest first."""
    states, pending, words = _states(), _pending_counts(), search.casefold().split()
    return [
        Summary(task, states.get(task.id), pending[task.id])
        for task in all_tasks()
        if all(
            word
            in f"{task.title} {task.repository_path or task.workspace_path} {task.branch or ''}".casefold()
            for word in words
        )
    ]


def grouped(listed: list[Summary]) -> defaultdict[str, list[Summary]]:
    """By step, or under `archived`."""
    groups = defaultdict(list)
    for summary in listed:
        groups["archived" if summary.task.archived_at else summary.task.step].append(summary)
    return groups


def abridged(listed: list[Summary]) -> list[Summary]:
    """The first ones, and any other in which an agent works or waits."""
    return listed[:_FIRST] + [summary for summary in listed[_FIRST:] if summary.state in _URGENCY]


def _states() -> dict[str, str]:
    sessions = db.session.execute(
        sa.select(Session.task_id, Session.state).order_by(Session.created_at)
    ).all()
    return dict(sorted(sessions, key=lambda session: _URGENCY.get(session.state, 0)))


def _pending_counts() -> Counter[str]:
    counts: Counter[str] = Counter()
    for collection in COLLECTIONS.values():
        task_id = collection.model.task_id
        counts.update(dict(db.session.execute(sa.select(task_id, sa.func.count()).group_by(task_id)).all()))
    return counts
