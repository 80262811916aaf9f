"""Requests to start and stop a task's dev server, and what the runtime records about it."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from kandev.core.changes import Topic, bump
from kandev.core.database import db, transaction
from kandev.core.errors import Conflict, NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import KIB, Schema, require_text
from kandev.previews.models import ENDED, DevServer, Run
from kandev.tasks import changing, folder_of, get_task

MAX_COMMAND_BYTES = 4 * KIB


class NewDevServer(Schema):
    command: str


def start(task_id: str, new: NewDevServer) -> DevServer:
    require_text(new.command, MAX_COMMAND_BYTES, _("The command"))
    with changing(task_id) as task:
        folder_of(task)
        if (last := dev_server_of(task_id)) and last.is_active:
            raise Conflict(_("This task's dev server is already running. Stop it first."))
        db.session.execute(sa.delete(DevServer).filter_by(task_id=task_id))
        db.session.add(server := DevServer(task_id=task_id, command=new.command.strip()))
        bump(task_id, Topic.DEV_SERVERS)
    return server


def request_stop(task_id: str) -> None:
    with changing(task_id):
        if (server := get_dev_server(task_id)).is_active:
            server.state = Run.STOPPING
            bump(task_id, Topic.DEV_SERVERS)


def get_dev_server(task_id: str) -> DevServer:
    if server := dev_server_of(get_task(task_id).id):
        return server
    raise NotFound(_("This task has not run a dev server. Start one first."))


def dev_server_of(task_id: str) -> DevServer | None:
    return db.session.scalar(sa.select(DevServer).filter_by(task_id=task_id))


def recover() -> None:
    """A command runs only on request, so what ran before a restart stays stopped."""
    for server in active():
        if server.state != Run.REQUESTED:
            record(server, state=Run.STOPPED, url=None)


def active() -> Sequence[DevServer]:
    return db.session.scalars(sa.select(DevServer).where(DevServer.state.not_in(ENDED))).all()


def record(server: DevServer, *conditions: sa.ColumnElement[bool], **values: Any) -> None:
    """Does nothing if the task has been deleted meanwhile."""
    update = sa.update(DevServer).where(DevServer.id == server.id, *conditions).values(values)
    with transaction():
        if db.session.scalar(update.returning(DevServer.id)):
            bump(server.task_id, Topic.DEV_SERVERS)
