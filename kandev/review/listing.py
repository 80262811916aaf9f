"""The files that changed since the task began, or in one turn."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from kandev.core.database import db
from kandev.core.errors import Conflict, NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import Count, Schema
from kandev.core.settings import write_private
from kandev.review import checkpoints
from kandev.review.differences import Change, Patch, changes_between, line_counts, patch_between
from kandev.review.models import Turn
from kandev.review.store import store_of, store_path
from kandev.tasks import Task, get_task

PAGE_OF_FILES = 200

Blob = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40}\Z")]


class Scope(Schema):
    # A turn's id, or nothing for the whole task.
    turn: str = ""
    offset: Count = 0


class Versions(Schema):
    old: Blob
    new: Blob
    # Only chooses the highlighting.
    path: str = ""


@dataclass(frozen=True)
class Listing:
    turn: Turn | None
    total: int
    offset: int
    changes: list[Change]
    lines: dict[str, tuple[int, int]]

    @property
    def end(self) -> int:
        return self.offset + len(self.changes)

    @property
    def previous(self) -> int:
        return max(0, self.offset - PAGE_OF_FILES)

    def public(self) -> dict[str, object]:
        files = [
            {"path": change.name, "status": change.status, "old": change.old.blob, "new": change.new.blob}
            | dict(zip(("added", "removed"), self.lines.get(change.path, (None, None)), strict=True))
            for change in self.changes
        ]
        return {"total": self.total, "offset": self.offset, "files": files}


def changed_files(task_id: str, scope: Scope) -> Listing:
    task = get_task(task_id)
    store = store_of(task)
    turn = get_turn(task_id, scope.turn) if scope.turn else None
    if turn:
        old, new = checkpoints_of(turn)
        changes = changes_between(store, old, new)
    else:
        new = checkpoints.take(task)
        old, changes = checkpoints.baseline_of(store), since_start(task, new)
    offset = scope.offset if scope.offset < len(changes) else 0
    page = changes[offset : offset + PAGE_OF_FILES]
    return Listing(turn, len(changes), offset, page, line_counts(store, old, new, page))


def get_turn(task_id: str, turn_id: str) -> Turn:
    turn = db.session.get(Turn, turn_id)
    if turn is None or turn.task_id != task_id:
        raise NotFound(_("This task has no such turn. Its session may have been deleted."))
    return turn


def checkpoints_of(turn: Turn) -> tuple[str, str]:
    if not turn.ended_at:
        raise Conflict(_("This turn has not ended. Wait for it, or stop the agent."))
    if not turn.checkpoint_before or not turn.checkpoint_after:
        cause = turn.problem or _("Kandev was not told when it began.")
        raise Conflict(_("This turn has no checkpoint. %(cause)s", cause=cause))
    return turn.checkpoint_before, turn.checkpoint_after


def since_start(task: Task, checkpoint: str) -> list[Change]:
    """Also notes their number, so that a page can show it without reading the folder."""
    store = store_of(task)
    changes = changes_between(store, checkpoints.baseline_of(store), checkpoint)
    write_private(store.path / "changed", str(len(changes)))
    return changes


def last_count(task_id: str) -> int:
    with suppress(FileNotFoundError):
        return int((store_path(task_id) / "changed").read_text())
    return 0


def patch_of(task_id: str, versions: Versions) -> Patch:
    store = store_of(get_task(task_id))
    try:
        return patch_between(store, versions.old, versions.new)
    except Conflict as error:
        raise NotFound(_("No checkpoint holds this version of the file. Refresh the list.")) from error
