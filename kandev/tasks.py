"""A task is a piece of work in one folder. Everything else belongs to a task."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from flask_babel import gettext as _
from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.changes import Topic, bump
from kandev.core.database import Model, db, new_id, now, transaction
from kandev.core.errors import Invalid, LimitExceeded, NotFound
from kandev.core.schemas import Schema

MAX_TITLE_CHARS = 500


class Task(Model):
    __tablename__ = "tasks"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    title: Mapped[str]
    workspace_path: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    def public(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("id", "title", "workspace_path", "created_at")}


class NewTask(Schema):
    path: str
    title: str = ""
    worktree: bool = False


def create_task(new: NewTask) -> Task:
    if new.worktree:
        raise Invalid(_("Kandev does not make worktrees. Make one with git and give its folder as the path."))
    folder = _existing_folder(new.path)
    task = Task(title=_title(new.title) or folder.name or str(folder), workspace_path=str(folder))
    with transaction():
        db.session.add(task)
        db.session.flush()
        # Other processes learn of a deletion by this revision's disappearance.
        bump(task.id, Topic.SESSIONS)
    return task


def _existing_folder(path: str) -> Path:
    typed = path.strip()
    try:
        folder = Path(typed.strip("\"'") if typed[:1] in ("'", '"') else typed).expanduser()
        if folder.is_absolute() and folder.is_dir():
            return folder.resolve()
    except (OSError, RuntimeError):
        pass
    raise Invalid(_("“%(path)s” is not a folder on this machine. Give its full path.", path=typed[:300]))


def _title(typed: str) -> str:
    if len(typed) > MAX_TITLE_CHARS:
        raise LimitExceeded(
            _("The title is too long: the limit is %(limit)d characters.", limit=MAX_TITLE_CHARS)
        )
    return " ".join(typed.split())


def all_tasks() -> Sequence[Task]:
    return db.session.scalars(sa.select(Task).order_by(Task.created_at.desc())).all()


def get_task(task_id: str, *, lock: bool = False) -> Task:
    task = db.session.get(Task, task_id, with_for_update=lock or None)
    if task is None:
        raise NotFound(_("There is no such task. It may have been deleted."))
    return task


@contextmanager
def changing(task_id: str) -> Iterator[Task]:
    """The transaction for anything that a task owns. Its lock orders all changes to that task."""
    with transaction():
        yield get_task(task_id, lock=True)
