"""A git worktree and branch of a task's own, so that several tasks can change one repository at once."""

import os
import re
from pathlib import Path

from kandev.core.errors import Conflict, Invalid
from kandev.core.git import git
from kandev.core.languages import gettext as _
from kandev.core.schemas import KIB, Schema, fingerprint, require_text
from kandev.core.settings import settings
from kandev.tasks import Task, all_tasks, get_task, require_active

MAX_MESSAGE_BYTES = 64 * KIB
NAMED_FILES = 20
_BRANCH_PREFIX = "kandev/"


class Commit(Schema):
    message: str


def add(task: Task) -> None:
    """Moves a drafted task into a new worktree, which starts at the repository's last commit."""
    folder = Path(task.workspace_path)
    try:
        repository = Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
        git(folder, "cat-file", "-e", "HEAD:./")
    except Conflict as error:
        raise Invalid(
            _("A worktree needs a folder that is committed to git. %(cause)s", cause=error)
        ) from error
    name = "-".join([*re.findall(r"[a-z0-9]+", task.title.lower()[:40]), task.id[:6]])
    worktree = settings().home / "worktrees" / name
    task.repository_path, task.worktree_path, task.branch = (
        str(repository),
        str(worktree),
        _BRANCH_PREFIX + name,
    )
    task.workspace_path = str(worktree / folder.relative_to(repository))
    git(repository, "worktree", "add", "--quiet", "-b", task.branch, "--", task.worktree_path, "HEAD")


def follow(task: Task, folder: Path) -> None:
    """Links the worktree and its repository again, after one of them has moved to this folder."""
    assert task.worktree_path
    assert task.repository_path
    worktree, repository = Path(task.worktree_path), Path(task.repository_path)
    inside = Path(task.workspace_path).relative_to(worktree)
    name = str(task.branch).removeprefix(_BRANCH_PREFIX)
    # Nothing else will do: deleting the task removes its worktree.
    if moved := next((top for top in (folder, *folder.parents) if _record_of(top).name == name), None):
        worktree = moved
    elif _keeps_record(folder, name):
        repository = folder
    else:
        raise Invalid(
            _("%(folder)s is neither this task's worktree nor its repository. Check the path.", folder=folder)
        )
    # If both have moved, they are given one after the other.
    if worktree.is_dir() and repository.is_dir():
        git(repository, "worktree", "repair", "--", str(worktree))
    task.worktree_path, task.repository_path = str(worktree), str(repository)
    task.workspace_path = str(worktree / inside)


def _record_of(worktree: Path) -> Path:
    """Where the worktree says that its repository keeps track of it."""
    try:
        link = os.fsdecode((worktree / ".git").read_bytes())
    except OSError:
        return Path(os.devnull)
    return worktree / link.removeprefix("gitdir: ").rstrip("\n")


def _keeps_record(repository: Path, name: str) -> bool:
    try:
        common = git(repository, "rev-parse", "--git-common-dir").removesuffix(b"\n")
    except Conflict:
        return False
    return (repository / os.fsdecode(common) / "worktrees" / name).is_dir()


def commit(task_id: str, request: Commit) -> str:
    """Commits everything in the worktree, and returns the commit's id."""
    task = get_task(task_id)
    require_active(task)
    require_text(request.message, MAX_MESSAGE_BYTES, _("The commit message"))
    if not task.worktree_path:
        raise Conflict(_("This task works in your own folder, where Kandev does not commit. Use git there."))
    if problem := task.folder_problem:
        raise Conflict(problem)
    if not _changed_files(task.worktree_path):
        raise Conflict(_("The worktree has no changes to commit."))
    git(task.worktree_path, "add", "--all")
    git(task.worktree_path, "commit", "--quiet", "--file=-", stdin=request.message.encode())
    return git(task.worktree_path, "rev-parse", "HEAD").decode().strip()


def unsaved_work(task: Task) -> list[str]:
    """What removing the worktree would lose: changed files, and commits that are on no branch."""
    if not task.worktree_path or not _is_intact(task.worktree_path):
        return []
    stray = git(
        task.worktree_path, "log", "--format=%h %s", "HEAD", "--not", "--branches", "--tags", "--remotes"
    )
    return [*_changed_files(task.worktree_path), *stray.decode(errors="replace").splitlines()]


def _is_intact(worktree: str) -> bool:
    """If it or its repository has gone, git can tell nothing about it, and its files are left alone."""
    return _record_of(Path(worktree)).is_dir()


def _changed_files(worktree: str) -> list[str]:
    status = git(worktree, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall")
    return [entry[3:] for entry in status.decode(errors="replace").split("\0") if entry]


def warning(unsaved: list[str]) -> str:
    named = ", ".join(unsaved[:NAMED_FILES]) + (", …" if len(unsaved) > NAMED_FILES else "")
    return _(
        "Deleting loses work that is not committed (%(count)d): %(named)s", count=len(unsaved), named=named
    )


def remove(task: Task, discard: str | None) -> None:
    """The branch stays. `discard` is the fingerprint of the unsaved work that the user agreed to lose."""
    if not task.worktree_path or not _is_intact(task.worktree_path):
        return
    for other in all_tasks():
        if other.id != task.id and Path(other.workspace_path).is_relative_to(task.worktree_path):
            raise Conflict(
                _("The task “%(title)s” works in this worktree. Delete it first.", title=other.title)
            )
    unsaved = unsaved_work(task)
    if unsaved and discard != fingerprint(unsaved):
        raise Conflict(warning(unsaved), details={"unsaved": unsaved, "discard": fingerprint(unsaved)})
    git(task.worktree_path, "worktree", "remove", "--force", "--", task.worktree_path)
