"""The files that a database's rows stand for, named from the home folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from kandev.core.database import db


@dataclass(frozen=True)
class Inventory:
    # Each file's size.
    attachments: dict[str, int]
    # One for each task, which need not exist yet.
    stores: set[str]

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        """In plain SQL, because a backup reads older revisions too."""
        files = connection.exec_driver_sql(
            "SELECT id, name, size FROM attachments WHERE owner <> 'discarded'"
        )
        attachments = {f"attachments/{folder}/{name}": size for folder, name, size in files}
        tasks = connection.exec_driver_sql("SELECT id FROM tasks").scalars()
        return cls(attachments, {f"checkpoints/{task_id}" for task_id in tasks})

    @classmethod
    def now(cls) -> Self:
        with db.engine.connect() as connection:
            return cls.of(connection)

    def folders(self) -> set[str]:
        return self.stores | {name.rpartition("/")[0] for name in self.attachments}

    def lacking_in(self, home: Path) -> list[str]:
        """The attachments whose file is gone or cut off."""
        return [name for name, size in self.attachments.items() if _size(home / name) != size]


def _size(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except OSError:
        return None
