"""Undoes in the folder what lies between two checkpoints: all of it, or none."""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.core.schemas import storable
from kandev.review import plumbing
from kandev.review.checkpoints import notes_of
from kandev.review.differences import Change, changes_between, entries_between
from kandev.review.store import Store

MAX_NAMED = 10


def restore(store: Store, *, present: str, expected: str, wanted: str) -> None:
    """Takes the files that differ between `expected` and `wanted` from the one to the other."""
    intended = {change.path: change for change in changes_between(store, expected, wanted)}
    needed = [change for change in entries_between(store, present, wanted) if change.path in intended]
    edited = {change.path for change in needed if change.old != intended[change.path].old}
    # What the present checkpoint leaves out could not be brought back.
    unknown = set(filter(notes_of(store, present).leaves_out, intended))
    if refused := edited | {path for path in unknown if os.path.lexists(store.folder / path)}:
        raise _changed_since(sorted(refused))
    try:
        _carry_out(store, needed, wanted)
    except OSError as error:
        raise Conflict(
            _(
                "Nothing was changed, because “%(name)s” cannot be written (%(cause)s). "
                "Fix that and try again.",
                name=storable(str(error.filename2 or error.filename)),
                cause=error.strerror,
            )
        ) from error


def _changed_since(paths: Sequence[str]) -> Conflict:
    names = [storable(path) for path in paths]
    return Conflict(
        _(
            "Nothing was changed, because these files have changed since: %(names)s. "
            "Revert later turns first, or undo your own edits to them.",
            names=", ".join(names[:MAX_NAMED]) + ("…" if names[MAX_NAMED:] else ""),
        ),
        code="files_changed",
        details={"paths": names},
    )


def _carry_out(store: Store, changes: Sequence[Change], wanted: str) -> None:
    """Everything is written aside first, so that what remains is renaming, which can be undone."""
    # In the folder, because a file cannot be renamed to another file system.
    aside = Path(tempfile.mkdtemp(prefix=".kandev-revert-", dir=store.folder))
    try:
        (aside / ".gitignore").write_text("*\n")
        _check_out(store, [change.path for change in changes if change.new.exists], wanted, aside / "new")
        with ExitStack() as undo:
            # Deletions first: a folder may have to make way for a file.
            for index, change in enumerate(sorted(changes, key=lambda change: change.new.exists)):
                if change.old.exists:
                    _move(store.folder / change.path, aside / str(index), undo)
                if change.new.exists:
                    _put(store.folder, change.path, aside / "new" / change.path, undo)
                else:
                    _remove_empty_holders(store.folder, change.path, undo)
            undo.pop_all()
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def _check_out(store: Store, paths: Sequence[str], checkpoint: str, target: Path) -> None:
    target.mkdir()
    elsewhere = {"GIT_INDEX_FILE": str(target.with_name("index")), "GIT_WORK_TREE": str(target)}
    store.git("read-tree", f"{checkpoint}:files", stdin=b"", **elsewhere)
    store.git("checkout-index", "-z", "--stdin", stdin=plumbing.joined(paths), **elsewhere)
    modes = notes_of(store, checkpoint).modes
    for path in paths:
        if stat.S_ISREG(mode := (target / path).lstat().st_mode):
            (target / path).chmod(modes.get(path, 0o755 if mode & stat.S_IXUSR else 0o644))


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    source.rename(target)
    undo.callback(target.rename, source)


def _put(folder: Path, path: str, source: Path, undo: ExitStack) -> None:
    """Whatever is in the way is in no checkpoint, such as an ignored file, or came later."""
    for holder in reversed(_holders(folder, path)):
        if not os.path.lexists(holder):
            holder.mkdir()
            undo.callback(holder.rmdir)
        elif holder.is_symlink() or not holder.is_dir():
            raise _changed_since([str(holder.relative_to(folder))])
    if os.path.lexists(folder / path):
        raise _changed_since([path])
    _move(source, folder / path, undo)


def _remove_empty_holders(folder: Path, path: str, undo: ExitStack) -> None:
    for holder in _holders(folder, path):
        mode = stat.S_IMODE(holder.stat().st_mode)
        try:
            holder.rmdir()
        except OSError:
            return
        undo.callback(holder.mkdir, mode)


def _holders(folder: Path, path: str) -> list[Path]:
    """The folders between, innermost first."""
    return [folder / parent for parent in Path(path).parents[:-1]]
