"""A task is a piece of work in one folder. Everything else belongs to a task."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.changes import Topic, bump
from kandev.core.database import Model, db, new_id, now, transaction
from kandev.core.errors import Conflict, Invalid, LimitExceeded, NotFound
from kandev.core.languages import gettext as _
from kandev.core.settings import settings

MAX_TITLE_CHARS = 500


class Step(StrEnum):
    BACKLOG = "backlog"
    IN_PROGRESS = "in_progress"
    REVIEW = "review"
    DONE = "done"


class Task(Model):
    __tablename__ = "tasks"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    title: Mapped[str]
    workspace_path: Mapped[str]
    step: Mapped[str] = mapped_column(default=Step.BACKLOG)
    created_at: Mapped[datetime] = mapped_column(default=now)
    archived_at: Mapped[datetime | None]
    # Set for a task with a worktree of its own, in which `workspace_path` then lies.
    repository_path: Mapped[str | None]
    worktree_path: Mapped[str | None]
    branch: Mapped[str | None]

    @property
    def is_imported(self) -> bool:
        return self.workspace_path == str(folder_of_imports())

    @property
    def folder_problem(self) -> str | None:
        """Why the task cannot work on its files, and how to go on."""
        folders = [] if self.is_imported else filter(None, (self.workspace_path, self.repository_path))
        return next((_gone(folder) for folder in folders if not _is_folder(folder)), None)

    def public(self) -> dict[str, object]:
        names = ("id", "title", "workspace_path", "step", "branch", "created_at", "archived_at")
        return {name: getattr(self, name) for name in names}


class Archived(Conflict):
    """An archived task is read-only."""


def folder_of_imports() -> Path:
    """Never a transcript's own: a task's folder is checkpointed and served, and a file can name any."""
    return settings().home / "imported"


def folder_of(task: Task) -> Path:
    return present(task.workspace_path)


def present(folder: str | Path) -> Path:
    """The real location of a task's folder, which its owner may have moved, perhaps leaving a link."""
    if not _is_folder(folder):
        raise Conflict(_gone(folder))
    return Path(folder).resolve()


def _is_folder(path: str | Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises where it may not look


def _gone(folder: str | Path) -> str:
    return _(
        "The folder %(folder)s is gone. Put it back, or give its new place in the task's options.",
        folder=folder,
    )


def drafted(path: str, title: str) -> Task:
    """A checked task that is not stored yet."""
    folder = typed_folder(path)
    return Task(
        id=new_id(), title=clean_title(title) or folder.name or str(folder), workspace_path=str(folder)
    )


def typed_folder(path: str) -> Path:
    typed = path.strip()
    try:
        folder = Path(typed.strip("\"'") if typed[:1] in ("'", '"') else typed).expanduser()
        if folder.is_absolute() and folder.is_dir():
            # Behind a link may lie a name that is not text, which no database could keep.
            return Path(str(folder.resolve()).encode().decode())
    except (OSError, RuntimeError, ValueError):
        pass
    raise Invalid(_("“%(path)s” is not a folder on this machine. Give its full path.", path=typed[:300]))


def clean_title(typed: str) -> str:
    if len(typed) > MAX_TITLE_CHARS:
        raise LimitExceeded(
            _("The title is too long: the limit is %(limit)d characters.", limit=MAX_TITLE_CHARS)
        )
    return " ".join(typed.split())


def store(task: Task) -> None:
    with transaction():
        db.session.add(task)
        db.session.flush()
        # Other processes also learn of a deletion by this revision's disappearance.
        bump(task.id, Topic.TASK)


def move(task: Task, step: Step) -> None:
    task.step = step
    bump(task.id, Topic.TASK)


def all_tasks() -> Sequence[Task]:
    return db.session.scalars(sa.select(Task).order_by(Task.created_at.desc())).all()


def get_task(task_id: str, *, lock: bool = False) -> Task:
    task = db.session.get(Task, task_id, with_for_update=lock or None)
    if task is None:
        raise NotFound(_("There is no such task. It may have been deleted."))
    return task


@contextmanager
def changing(task_id: str, *, even_archived: bool = False) -> Iterator[Task]:
    """The transaction for anything that a task owns. Its lock orders all changes to that task."""
    with transaction():
        task = get_task(task_id, lock=True)
        if not even_archived:
            require_active(task)
        yield task


def require_active(task: Task) -> None:
    if task.archived_at:
        raise Archived(_("This task is archived, so it is read-only. Restore it first."))
