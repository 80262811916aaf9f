"""Points a task at the place to which its folder has moved. Its history and checkpoints go along."""

from kandev import tasks, worktrees
from kandev.conversations.models import HANDOFF, State
from kandev.conversations.sessions import require_no_agent_at_work, sessions_of, set_state
from kandev.core.changes import Topic, bump
from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.core.schemas import Schema
from kandev.tasks import Task


class NewPlace(Schema):
    path: str


def relocate(task_id: str, place: NewPlace) -> Task:
    folder = tasks.typed_folder(place.path)
    with tasks.changing(task_id) as task:
        if task.is_imported:
            raise Conflict(_("An imported conversation has no folder. Start a new task to go on."))
        _end_agents(task)
        if task.worktree_path:
            worktrees.follow(task, folder)
        else:
            task.workspace_path = str(folder)
        for topic in (Topic.TASK, Topic.PREVIEWS):
            bump(task_id, topic)
    return task


def _end_agents(task: Task) -> None:
    """They were told the old place. The next message starts them in the new one."""
    require_no_agent_at_work(task.id)
    for session in sessions_of(task.id):
        if session.state == State.IDLE and session.agent != HANDOFF:
            set_state(session, State.COMPLETED)
