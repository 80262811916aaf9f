"""Undoes in the folder what lies between two checkpoints: all of it, or none."""

import hashlib
import os
import shutil
import stat
from collections.abc import Sequence
from contextlib import ExitStack, suppress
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
    now, then = notes_of(store, present), notes_of(store, expected)
    # Such as a file that its owner has since made private.
    edited |= {change.path for change in needed if now.modes.get(change.path) != then.modes.get(change.path)}
    # What the present checkpoint leaves out could not be brought back.
    unknown = set(filter(now.leaves_out, intended))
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
    aside, restored = _aside(store), [change.path for change in changes if change.new.exists]
    # Removing a folder only to make it again would lose its mode, and any program that works in it.
    kept = {holder for path in restored for holder in _holders(store.folder, path)}
    aside.mkdir(0o700)
    try:
        (aside / ".gitignore").write_text("*\n")
        _check_out(store, restored, wanted, aside / "new")
        with ExitStack() as undo:
            # Deletions first: a folder may have to make way for a file.
            for change in sorted(changes, key=lambda change: change.new.exists):
                if change.old.exists:
                    _take_away(store.folder, change, aside / "old" / change.path, undo)
                if change.new.exists:
                    _put(store.folder, change.path, aside / "new" / change.path, undo)
                else:
                    _remove_empty(set(_holders(store.folder, change.path)) - kept, undo)
            undo.pop_all()
    except BaseException:
        put_back(store)
        raise
    shutil.rmtree(aside, ignore_errors=True)


def _aside(store: Store) -> Path:
    # In the folder, because a file cannot be renamed to another file system.
    return store.folder / f".kandev-revert-{store.path.name}"


def put_back(store: Store) -> None:
    """After a restore that was cut short, so that each file is there, as it was or as it was to be."""
    old = _aside(store) / "old"
    for file in [path for path in old.rglob("*") if path.is_symlink() or path.is_file()]:
        # Where its place is taken, it has been replaced, and a checkpoint holds it.
        with suppress(Conflict):
            _put(store.folder, str(file.relative_to(old)), file, ExitStack())
    shutil.rmtree(_aside(store), ignore_errors=True)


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


def _take_away(folder: Path, change: Change, target: Path, undo: ExitStack) -> None:
    """An editor may have saved the file since the checkpoint. Once it is moved, nobody can."""
    target.parent.mkdir(parents=True, exist_ok=True)
    _move(folder / change.path, target, undo)
    if _blob_of(target) != change.old.blob:
        raise _changed_since([change.path])


def _blob_of(file: Path) -> str | None:
    """The id that git gives its content."""
    if file.is_symlink():
        content = os.readlink(os.fsencode(file))  # noqa: PTH115 - a Path would tidy the target
    elif file.is_file():
        content = file.read_bytes()
    else:
        return None
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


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


def _remove_empty(holders: set[Path], undo: ExitStack) -> None:
    for holder in sorted(holders, reverse=True):
        mode = stat.S_IMODE(holder.stat().st_mode)
        try:
            holder.rmdir()
        except OSError:
            return
        undo.callback(holder.mkdir, mode)


def _holders(folder: Path, path: str) -> list[Path]:
    """The folders between, innermost first."""
    return [folder / parent for parent in Path(path).parents[:-1]]
