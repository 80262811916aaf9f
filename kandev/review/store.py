"""A task's private git directory in Kandev's home. The user's own repository is never written to."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kandev.core.errors import NotFound
from kandev.core.files import locking
from kandev.core.languages import gettext as _
from kandev.core.settings import settings
from kandev.review import plumbing
from kandev.tasks import Task, folder_of

_CONFIG = """[core]
repositoryformatversion = 0
looseCompression = 1
protectNTFS = false
"""
# These outrank the folder's .gitattributes, so files go in and come out byte for byte.
_ATTRIBUTES = "* -text -filter -ident !eol !working-tree-encoding !diff\n"


@dataclass(frozen=True)
class Store:
    path: Path
    folder: Path

    def git(self, *arguments: str, stdin: bytes = b"", **environment: str) -> bytes:
        return plumbing.run(self.folder, *arguments, stdin=stdin, environment=self.environment | environment)

    def write(self, *arguments: str, stdin: bytes = b"") -> str:
        """Runs a command that makes an object, and returns the object's id."""
        return self.git(*arguments, stdin=stdin).decode().strip()

    @property
    def environment(self) -> dict[str, str]:
        return {
            "GIT_DIR": str(self.path),
            "GIT_WORK_TREE": ".",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }


def store_of(task: Task) -> Store:
    """For reading. Objects never change, so that needs no lock."""
    return Store(store_path(task.id), folder_of(task))


def store_path(task_id: str) -> Path:
    return settings().home / "checkpoints" / task_id


@contextmanager
def writing(task: Task) -> Iterator[Store]:
    store = store_of(task)
    with locked(store.path):
        if not (store.path / "HEAD").exists():
            lay_out(store.path)
        # Left by a git that was killed: no other can be running.
        (store.path / "index.lock").unlink(missing_ok=True)
        yield store


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            path.mkdir(parents=True, exist_ok=True)
            held.enter_context(locking(path))
            path.stat()
        except (FileExistsError, FileNotFoundError):
            # Whoever had the lock has removed the directory.
            raise NotFound(_("There is no such task. It may have been deleted.")) from None
        yield


def lay_out(path: Path) -> None:
    """`git init` would copy the user's template, with its hooks."""
    for name in ("objects", "refs", "info"):
        (path / name).mkdir(exist_ok=True)
    (path / "config").write_text(_CONFIG)
    (path / "info/attributes").write_text(_ATTRIBUTES)
    (path / "HEAD").write_text("ref: refs/heads/unused\n")
