"""A checkpoint is a folder at one moment: a git tree of its `files`, with `notes` on what git omits."""

import json
import logging
import shutil
import stat
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flask import Flask, current_app

from kandev.core.errors import KandevError, NotFound
from kandev.core.faults import StorageFault
from kandev.core.settings import write_private
from kandev.review import plumbing
from kandev.review.store import Store, locked, store_path, writing
from kandev.review.survey import Survey
from kandev.tasks import Task, get_task

log = logging.getLogger(__name__)

_GIT_MODES = (0o644, 0o755)


@dataclass(frozen=True)
class Notes:
    left_out: list[str]
    modes: dict[str, int]

    def leaves_out(self, path: str) -> bool:
        holders = [path[: index + 1] for index, letter in enumerate(path) if letter == "/"]
        return not self._left_out.isdisjoint([path, *holders])

    @cached_property
    def _left_out(self) -> frozenset[str]:
        return frozenset(self.left_out)


def begin_task(task: Task) -> None:
    """Takes the baseline in the background. Without it, the first checkpoint serves."""
    app: Flask = current_app._get_current_object()  # type: ignore[attr-defined]
    threading.Thread(target=_take_baseline, args=[app, task.id], daemon=True).start()


def _take_baseline(app: Flask, task_id: str) -> None:
    try:
        with app.app_context():
            take(get_task(task_id))
    except (KandevError, OSError) as error:
        log.warning("event=checkpoint.baseline task_id=%s outcome=failed cause=%r", task_id, error)
    with app.app_context(), suppress(StorageFault):
        try:
            get_task(task_id)
        except NotFound:
            forget_task(task_id)


def forget_task(task_id: str) -> None:
    with suppress(NotFound), locked(path := store_path(task_id)):
        shutil.rmtree(path, ignore_errors=True)


def take(task: Task) -> str:
    with writing(task) as store:
        return take_into(store)


def take_into(store: Store) -> str:
    survey = Survey(store)
    files = _write_files(store, survey)
    notes = store.write("hash-object", "-w", "--stdin", stdin=_notes(survey))
    entries = f"040000 tree {files}\tfiles\n100644 blob {notes}\tnotes\n"
    checkpoint = store.write("mktree", stdin=entries.encode())
    if not (store.path / "baseline").exists():
        write_private(store.path / "baseline", checkpoint)
    return checkpoint


def _write_files(store: Store, survey: Survey) -> str:
    """The index remembers what each file looked like, so only those that changed are read."""
    if gone := set(plumbing.split(store.git("ls-files", "-z"))) - survey.files.keys():
        store.git("update-index", "--force-remove", "-z", "--stdin", stdin=plumbing.joined(gone))
    paths = plumbing.joined(sorted(survey.files))
    store.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
    return store.write("write-tree")


def _notes(survey: Survey) -> bytes:
    modes = {
        path: mode
        for path, status in survey.files.items()
        if (mode := stat.S_IMODE(status.st_mode)) not in _GIT_MODES and stat.S_ISREG(status.st_mode)
    }
    # The standard library's JSON, because it keeps names that are not UTF-8.
    return json.dumps({"left_out": sorted(survey.left_out), "modes": modes}, sort_keys=True).encode()


def notes_of(store: Store, checkpoint: str) -> Notes:
    return Notes(**json.loads(store.git("cat-file", "blob", f"{checkpoint}:notes")))


def baseline_of(store: Store) -> str:
    return (store.path / "baseline").read_text()
