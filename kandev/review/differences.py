"""What differs between two checkpoints: first the files, then one file's lines."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

from kandev.core.schemas import KIB, storable
from kandev.review import plumbing
from kandev.review.checkpoints import notes_of
from kandev.review.store import Store

ABSENT = "0" * 40
MAX_DIFF_LINES = 2000
MAX_DIFF_BYTES = 256 * KIB
_UNDIFFED = ("-c", "core.bigFileThreshold=4m")


@dataclass(frozen=True)
class Version:
    mode: str
    blob: str

    @property
    def exists(self) -> bool:
        return self.blob != ABSENT


@dataclass(frozen=True)
class Change:
    path: str
    old: Version
    new: Version

    @property
    def name(self) -> str:
        return storable(self.path)

    @property
    def key(self) -> str:
        """Stands for the path where not every character can, as in an element's id."""
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:12]

    @property
    def status(self) -> str:
        return "added" if not self.old.exists else "modified" if self.new.exists else "deleted"


@dataclass(frozen=True)
class Patch:
    unified_diff: str
    # Not text, or too large to compare.
    binary: bool
    truncated: bool


def changes_between(store: Store, old: str, new: str) -> list[Change]:
    """A file that only began or ceased to be ignored was neither added nor deleted."""
    if not (changes := entries_between(store, old, new)):
        return []
    before, after = notes_of(store, old), notes_of(store, new)
    return [
        change
        for change in changes
        if change.old.exists or not before.leaves_out(change.path)
        if change.new.exists or not after.leaves_out(change.path)
    ]


def entries_between(store: Store, old: str, new: str) -> list[Change]:
    fields = plumbing.split(store.git("diff-tree", "-r", "-z", f"{old}:files", f"{new}:files"))
    return [_change(entry, path) for entry, path in zip(fields[::2], fields[1::2], strict=True)]


def _change(entry: str, path: str) -> Change:
    old_mode, new_mode, old_blob, new_blob, _status = entry[1:].split()
    return Change(path, Version(old_mode, old_blob), Version(new_mode, new_blob))


def line_counts(store: Store, old: str, new: str, changes: Sequence[Change]) -> dict[str, tuple[int, int]]:
    """Lines added and removed, for those files that are text."""
    if not changes:
        return {}
    command = ["diff-tree", "-r", "-z", "--numstat", f"{old}:files", f"{new}:files"]
    output = store.git(*_UNDIFFED, *command, "--", *(change.path for change in changes))
    rows = [row.split("\t", 2) for row in plumbing.split(output)]
    return {path: (int(added), int(removed)) for added, removed, path in rows if added != "-"}


def patch_between(store: Store, old_blob: str, new_blob: str) -> Patch:
    blobs = [
        store.write("hash-object", "-w", "--stdin") if blob == ABSENT else blob
        for blob in (old_blob, new_blob)
    ]
    header, mark, hunks = store.git(*_UNDIFFED, "diff", "--no-ext-diff", *blobs, "--").partition(b"\n@@")
    whole = (mark + hunks)[1:]
    shown = b"".join(whole[:MAX_DIFF_BYTES].splitlines(keepends=True)[:MAX_DIFF_LINES])
    return Patch(
        storable(shown.decode(errors="replace")), b"\nBinary files" in header, len(shown) < len(whole)
    )
