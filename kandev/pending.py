"""Comments that a task holds until a Send consumes them: preview feedback and plan comments."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev import receipts
from kandev.core.changes import Topic, bump, revisions
from kandev.core.database import Model, after_commit, db, now
from kandev.core.errors import Conflict, Invalid, LimitExceeded, NotFound
from kandev.core.languages import gettext as _
from kandev.core.logs import logged
from kandev.core.schemas import KIB, MIB, Count, Id, Schema, require_size, require_text
from kandev.tasks import Task, changing, get_task

MAX_ITEMS = 100
MAX_COMMENT_BYTES = 64 * KIB
MAX_QUOTE_BYTES = 256 * KIB
MAX_TOTAL_BYTES = 1 * MIB


class Item(Model):
    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-1)
    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    comment: Mapped[str]
    # The size of everything but the comment, which alone can change.
    captured_bytes: Mapped[int]
    version: Mapped[int] = mapped_column(default=1)
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class OfTask(Schema):
    task_id: Id


class NewItem(OfTask):
    id: Id
    comment: str


class Delete(OfTask):
    id: Id
    expected_version: Count


class Update(Delete):
    comment: str


class Clear(OfTask):
    expected_revision: Count


class Ref(Schema):
    id: Id
    version: Count


class Snapshot(msgspec.Struct):
    task_id: str
    revision: int
    items: list[dict[str, Any]]


# Every subscriber asks for the snapshot that the last writer has just built.
_latest: dict[Topic, Snapshot] = {}

Row = TypeVar("Row", bound=Item)
New = TypeVar("New", bound=NewItem)


class Collection(ABC, Generic[Row, New]):
    topic: ClassVar[Topic]
    model: type[Row]
    schema: type[New]

    def __init__(self) -> None:
        shown = [column for column in self.model.__table__.c if column.name != "captured_bytes"]
        self._ordered = (self.model.created_at, self.model.id)
        self._listing = (
            sa.select(*shown).where(self.model.task_id == sa.bindparam("id")).order_by(*self._ordered)
        )
        self._one = sa.select(*shown).where(self.model.id == sa.bindparam("id"))
        self._captured = sa.select(sa.func.sum(self.model.captured_bytes)).where(
            self.model.task_id == sa.bindparam("id")
        )

    @abstractmethod
    def build(self, task: Task, new: New) -> Row:
        """Checks what is particular to this collection and makes the row."""

    def release(self, rows: Sequence[Row]) -> None:
        """Gives up what these rows owned, as they are deleted unsent."""

    def log_fields(self, new: New) -> dict[str, object]:
        return {}

    def snapshot(self, task_id: str) -> Snapshot:
        get_task(task_id)
        return self.snapshot_at(task_id, revisions(task_id)[self.topic])

    def snapshot_at(self, task_id: str, revision: int) -> Snapshot:
        """For a caller that has read the current revision."""
        return self._kept(task_id, revision) or Snapshot(
            task_id, revision, self._read(self._listing, task_id)
        )

    def create(self, new: New) -> Snapshot:
        with self._changing("create", new, item_id=new.id, **self.log_fields(new)) as task:
            if receipts.earlier_answer(task.id, self.topic, new.id, new) is not None:
                return self.snapshot(task.id)
            require_text(new.comment, MAX_COMMENT_BYTES, _("The comment"))
            if db.session.get(self.model, new.id):
                raise Conflict(_("Another task uses this id. Use a new id."))
            row = self.build(task, new)
            row.captured_bytes = _text_bytes(msgspec.to_builtins(new)) - len(new.comment.encode())
            db.session.add(row)
            receipts.record(task.id, self.topic, new.id, new, {})
            return self._within_limits(self._changed(task.id, added=row))

    def update(self, edit: Update) -> Snapshot:
        with self._changing("update", edit, item_id=edit.id) as task:
            require_text(edit.comment, MAX_COMMENT_BYTES, _("The comment"))
            row = self._exactly(edit)
            row.comment, row.version = edit.comment, row.version + 1
            return self._within_limits(self._changed(task.id))

    def delete(self, which: Delete) -> Snapshot:
        with self._changing("delete", which, item_id=which.id) as task:
            return self._drop(task.id, [self._exactly(which)])

    def clear(self, seen: Clear) -> Snapshot:
        with self._changing("clear", seen) as task:
            if revisions(task.id)[self.topic] != seen.expected_revision:
                raise self._changed_meanwhile(task.id)
            return self._drop(task.id, self._rows(task.id))

    def get(self, task_id: str, item_id: str) -> Row:
        row = db.session.get(self.model, item_id)
        if row is None or row.task_id != task_id:
            raise NotFound(_("This comment is no longer pending: it was sent or deleted."))
        return row

    def consume(self, task_id: str, refs: Sequence[Ref]) -> list[Row]:
        """Removes exactly these versions in the caller's transaction, and returns them in order."""
        if not refs:
            return []
        wanted = {ref.id: ref.version for ref in refs}
        if len(wanted) != len(refs):
            raise Invalid(_("The message refers to the same comment twice."))
        rows = [row for row in self._rows(task_id) if wanted.get(row.id) == row.version]
        if len(rows) != len(wanted):
            raise self._changed_meanwhile(task_id)
        self._remove(rows)
        self._changed(task_id)
        return rows

    @contextmanager
    def _changing(self, mutation: str, request: OfTask, **fields: object) -> Iterator[Task]:
        with (
            logged(f"{self.topic}.{mutation}", task_id=request.task_id, **fields),
            changing(request.task_id) as task,
        ):
            yield task

    def _rows(self, task_id: str) -> Sequence[Row]:
        query = sa.select(self.model).where(self.model.task_id == task_id).order_by(*self._ordered)
        return db.session.scalars(query).all()

    def _exactly(self, which: Delete) -> Row:
        row = self.get(which.task_id, which.id)
        if row.version != which.expected_version:
            raise self._changed_meanwhile(which.task_id)
        return row

    def _drop(self, task_id: str, rows: Sequence[Row]) -> Snapshot:
        self._remove(rows)
        self.release(rows)
        return self._changed(task_id)

    def _remove(self, rows: Sequence[Row]) -> None:
        db.session.execute(sa.delete(self.model).where(self.model.id.in_([row.id for row in rows])))

    def _within_limits(self, snapshot: Snapshot) -> Snapshot:
        if len(snapshot.items) > MAX_ITEMS:
            raise LimitExceeded(
                _("A task holds at most %(count)d pending comments. Send or delete some.", count=MAX_ITEMS)
            )
        captured = db.session.scalar(self._captured, {"id": snapshot.task_id}) or 0
        comments = sum(len(item["comment"].encode()) for item in snapshot.items)
        require_size(comments + captured, MAX_TOTAL_BYTES, _("The pending collection"))
        return snapshot

    def _changed(self, task_id: str, added: Row | None = None) -> Snapshot:
        revision = bump(task_id, self.topic)
        db.session.flush()
        before = self._kept(task_id, revision - 1)
        # The new item comes last, unless the clock was set back.
        if added and before and all(item["created_at"] < added.created_at for item in before.items[-1:]):
            items = before.items + self._read(self._one, added.id)
        else:
            items = self._read(self._listing, task_id)
        snapshot = Snapshot(task_id, revision, items)
        after_commit(lambda: _latest.update({self.topic: snapshot}))
        return snapshot

    def _kept(self, task_id: str, revision: int) -> Snapshot | None:
        latest = _latest.get(self.topic)
        return latest if latest and (latest.task_id, latest.revision) == (task_id, revision) else None

    def _read(self, query: sa.Select[*tuple[Any, ...]], key: str) -> list[dict[str, Any]]:
        rows = db.session.execute(query, {"id": key})
        names = [str(name) for name in rows.keys()]  # noqa: SIM118
        return [dict(zip(names, row, strict=True)) for row in rows.all()]

    def _changed_meanwhile(self, task_id: str) -> Conflict:
        return Conflict(
            _("The pending comments changed in the meantime. Look them over and try again."),
            code=f"{self.topic}_changed",
            details={"snapshot": self.snapshot(task_id)},
        )


def _text_bytes(value: Any) -> int:
    if isinstance(value, dict):
        return sum(len(key) + _text_bytes(inner) for key, inner in value.items())
    if isinstance(value, list):
        return sum(map(_text_bytes, value))
    return len(str(value).encode())
