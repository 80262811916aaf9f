"""Creating, archiving and deleting, across features. The user's own folder is never touched."""

from contextlib import ExitStack

import sqlalchemy as sa

from kandev import tasks, worktrees
from kandev.agents.logs import log_path
from kandev.attachments import claims
from kandev.attachments.models import Attachment
from kandev.conversations.models import Message, Session, State
from kandev.conversations.sessions import changing_session, require_no_agent_at_work, sessions_of, set_state
from kandev.core.changes import Topic, announce_deletion, bump
from kandev.core.database import db, now
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.leftovers import kept_only_with
from kandev.core.schemas import Schema, require_size
from kandev.previews.dev_servers import runs
from kandev.review import checkpoints
from kandev.review.store import store_path
from kandev.tasks import Step, Task, changing


class NewTask(Schema):
    path: str
    title: str = ""
    worktree: bool = False
    # Run once in a new worktree, which lacks what git ignores.
    setup_command: str = ""


class TaskEdit(Schema):
    title: str | None = None
    step: Step | None = None
    archived: bool | None = None


class Deletion(Schema):
    discard: str | None = None


def create_task(new: NewTask) -> Task:
    require_size(len(new.setup_command.encode()), runs.MAX_COMMAND_BYTES, _("The command"))
    task = tasks.drafted(new.path, new.title)
    if new.worktree:
        worktrees.add(task)
    tasks.store(task)
    checkpoints.begin_task(task)
    if new.worktree and new.setup_command.strip():
        runs.start(task.id, runs.NewDevServer(new.setup_command))
    return task


def edit_task(task_id: str, edit: TaskEdit) -> Task:
    if edit.archived and (server := runs.dev_server_of(task_id)) and server.is_active:
        require_no_agent_at_work(task_id)
        runs.request_stop(task_id)
    with changing(task_id, even_archived=edit == TaskEdit(archived=edit.archived)) as task:
        if edit.title is not None:
            task.title = tasks.clean_title(edit.title)
            if not task.title:
                raise Invalid(_("The title is empty. Write something first."))
        if edit.archived:
            _archive(task)
        elif edit.archived is not None:
            task.archived_at = None
        tasks.move(task, edit.step or Step(task.step))
    return task


def _archive(task: Task) -> None:
    require_no_agent_at_work(task.id)
    for session in sessions_of(task.id):
        set_state(session, State.COMPLETED)
    task.archived_at = task.archived_at or now()


def delete_task(task_id: str, discard: str | None = None) -> None:
    task = tasks.get_task(task_id)
    if task.worktree_path:
        # It could write a file between the check for unsaved work and the removal.
        require_no_agent_at_work(task.id)
        worktrees.remove(task, discard)
    with kept_only_with(Task, task_id, store_path(task_id)), ExitStack() as logs:
        with changing(task_id, even_archived=True) as task:
            for session in sessions_of(task_id):
                logs.enter_context(kept_only_with(Session, session.id, log_path(session.id)))
            claims.discard(Attachment.task_id == task_id)
            db.session.delete(task)
            announce_deletion(task_id)
        # It waits for a checkpoint that is being taken.
        checkpoints.forget_task(task_id)


def delete_session(task_id: str, session_id: str) -> None:
    """The task keeps its pending comments, and the session's shares stay revocable."""
    with ExitStack() as log, changing_session(task_id, session_id) as session:
        log.enter_context(kept_only_with(Session, session.id, log_path(session.id)))
        claims.discard(
            Attachment.message_id.in_(sa.select(Message.id).where(Message.session_id == session_id))
        )
        db.session.delete(session)
        bump(task_id, Topic.SESSIONS)
