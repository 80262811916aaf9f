"""Reverts a turn, or applies a reverted one again."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from kandev.conversations.models import HANDOFF, IN_TURN, Message, Session
from kandev.core.database import db, now
from kandev.core.errors import Conflict, KandevError
from kandev.core.languages import gettext as _
from kandev.core.logs import logged
from kandev.core.runtime import Runtime
from kandev.core.settings import write_private
from kandev.review import checkpoints, items, listing
from kandev.review.models import Turn
from kandev.review.restoring import put_back, restore
from kandev.review.store import Store, store_path, writing
from kandev.tasks import Task, changing, get_task

# An agent that runs elsewhere may never say that it has finished.
HANDOFF_PATIENCE = timedelta(minutes=30)
_NOTE = "reverting"


def set_reverted(task_id: str, turn_id: str, reverted: bool) -> Turn:
    task = get_task(task_id)
    with logged("turn.revert", task_id=task_id, turn_id=turn_id, reverted=reverted), writing(task) as store:
        put_back(store)
        present = checkpoints.take_into(store)
        with _noted(store, turn_id, reverted), changing(task_id):
            turn = listing.get_turn(task_id, turn_id)
            _require_no_agent_in(Path(task.workspace_path))
            before, after = listing.checkpoints_of(turn)
            if turn.reverted != reverted:
                expected, wanted = (after, before) if reverted else (before, after)
                restore(store, present=present, expected=expected, wanted=wanted)
                turn.reverted = reverted
                items.look_again(task_id)
        # Only for the count beside the tab: the revert has succeeded either way.
        with suppress(KandevError, OSError):
            listing.since_start(task, checkpoints.take_into(store))
    return turn


@contextmanager
def _noted(store: Store, turn_id: str, reverted: bool) -> Iterator[None]:
    """The note outlives the block only if Kandev dies in it."""
    write_private(store.path / _NOTE, json.dumps([turn_id, reverted]))
    try:
        yield
    finally:
        (store.path / _NOTE).unlink()


async def finish_interrupted(runtime: Runtime) -> None:
    """A crash must not leave a folder half reverted."""
    for note in list(store_path("").glob(f"*/{_NOTE}")):
        # A refusal is logged, and leaves each file whole.
        with suppress(KandevError, OSError):
            await runtime.insist(set_reverted, note.parent.name, *json.loads(note.read_text()))
    await asyncio.Future()


def _require_no_agent_in(folder: Path) -> None:
    if task := _sharing(folder, Session.state.in_(IN_TURN)):
        raise Conflict(
            _("An agent of “%(task)s” is working in this folder. Wait for it, or stop it.", task=task.title)
        )
    open_turns = sa.select(Message.session_id).join(Turn)
    recent = open_turns.where(Turn.ended_at.is_(None), Turn.started_at > now() - HANDOFF_PATIENCE)
    if task := _sharing(folder, (Session.agent == HANDOFF) & Session.id.in_(recent)):
        raise Conflict(
            _(
                "An agent may be working on a hand-off from “%(task)s”. "
                "When it is done, choose “Review now” there.",
                task=task.title,
            )
        )


def _sharing(folder: Path, sessions: sa.ColumnElement[bool]) -> Task | None:
    """A task that has such a session, and whose folder holds this one or lies in it."""
    for task in db.session.scalars(sa.select(Task).join(Session).where(sessions)).all():
        if folder.is_relative_to(task.workspace_path) or Path(task.workspace_path).is_relative_to(folder):
            return task
    return None
