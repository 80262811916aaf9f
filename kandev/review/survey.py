"""Which of a folder's files belong in a checkpoint, and which are there but left out."""

import os
import stat
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

from kandev.core.errors import Conflict, LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, readable_size, storable
from kandev.core.settings import settings
from kandev.review import plumbing
from kandev.review.store import Store

MAX_FILES = 100_000
MAX_FILE_BYTES = 20 * MIB
MAX_TOTAL_BYTES = 1024 * MIB
SECONDS = 15
# Left out even where no .gitignore says so, unless the repository tracks them.
_INSTALLED = [f"--exclude={name}" for name in ("node_modules", ".venv", "__pycache__", ".DS_Store")]


class Survey:
    def __init__(self, store: Store):
        self.files: dict[str, os.stat_result] = {}
        # Ignored, too large or unreadable. A folder's name ends in a slash.
        self.left_out: list[str] = []
        self._store = store
        self._deadline = time.monotonic() + SECONDS
        self._root = f"{store.folder}/"
        # A worktree lies in Kandev's home; the home may as well lie in the folder.
        self._home = None if store.folder.is_relative_to(settings().home) else f"{settings().home}/"
        self._is_real = cache(lambda folder: os.path.realpath(folder) == folder)
        self._take_in("")
        self._require_total_size()
        self.left_out += self._unreadable_folders()

    def _take_in(self, prefix: str) -> None:
        names, ignored = self._listing(self._store.folder / prefix)
        self.left_out += [prefix + name for name in _without_holders(ignored)]
        paths = [prefix + name.rstrip("/") for name in names]
        _require_count([*self.files, *paths])
        for path, status in self._present(paths):
            if not stat.S_ISDIR(status.st_mode):
                self._take_file(path, status)
            # git lists a nested repository or a submodule as one entry.
            elif os.path.lexists(f"{self._root}{path}/.git"):
                self._take_in(f"{path}/")
            # A submodule that was never set up hides its files. A file that became a folder does not.
            elif not any(other.startswith(f"{path}/") for other in paths):
                self.left_out.append(f"{path}/")

    def _listing(self, folder: Path) -> tuple[list[str], list[str]]:
        """A repository knows what it tracks and ignores. Without one, the .gitignore files alone decide."""
        environment: Mapping[str, str] = {}
        names = []
        with suppress(Conflict):
            names = self._list(folder, environment, "--cached")
        # Also a folder that the repository around it ignores altogether.
        if not names:
            environment = self._store.environment | {"GIT_INDEX_FILE": str(self._store.path / "no-index")}
            names = self._list(folder, environment)
        return names, self._list(folder, environment, "--ignored", "--directory")

    def _list(self, folder: Path, environment: Mapping[str, str], *options: str) -> list[str]:
        command = ["ls-files", "-z", "--others", "--exclude-standard", *_INSTALLED, *options]
        seconds = self._deadline - time.monotonic()
        return plumbing.split(plumbing.run(folder, *command, environment=environment, seconds=seconds))

    def _present(self, paths: list[str]) -> Iterator[tuple[str, os.stat_result]]:
        """A tracked file may be gone, or lie behind a link that has replaced its folder."""
        for path in paths:
            full = self._root + path
            if path.rpartition("/")[2] == "." or (self._home and full.startswith(self._home)):
                continue
            try:
                if self._is_real(full.rpartition("/")[0] or "/"):
                    yield path, os.lstat(full)
            except PermissionError:
                self.left_out.append(path)
            except (FileNotFoundError, NotADirectoryError):
                pass

    def _take_file(self, path: str, status: os.stat_result) -> None:
        copyable = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES
        if stat.S_ISLNK(status.st_mode) or (copyable and os.access(self._root + path, os.R_OK)):
            self.files[path] = status
        else:
            self.left_out.append(path)

    def _unreadable_folders(self) -> list[str]:
        """git skips them. Were they not noted, their files would count as new once they can be read."""
        failures: list[OSError] = []
        skipped = {self._home, *(self._root + path for path in self.left_out)}
        for folder, inner, _files in os.walk(self._store.folder, onerror=failures.append):
            inner[:] = [name for name in inner if name != ".git" and f"{folder}/{name}/" not in skipped]
        refused = (failure for failure in failures if isinstance(failure, PermissionError))
        return [f"{failure.filename}/".removeprefix(self._root) for failure in refused]

    def _require_total_size(self) -> None:
        if sum(status.st_size for status in self.files.values()) > MAX_TOTAL_BYTES:
            sizes = {path: status.st_size for path, status in self.files.items()}
            raise _too_much(readable_size(MAX_TOTAL_BYTES), sizes)


def _without_holders(ignored: list[str]) -> list[str]:
    """git also lists a folder that is not ignored itself but holds only ignored files."""
    return [
        name
        for name, following in pairwise([*sorted(ignored), ""])
        if not (name.endswith("/") and following.startswith(name))
    ]


def _require_count(paths: list[str]) -> None:
    if len(paths) > MAX_FILES:
        raise _too_much(_("%(count)s files", count=format(MAX_FILES, ",")), dict.fromkeys(paths, 1))


def _too_much(limit: str, weights: Mapping[str, int]) -> LimitExceeded:
    totals = Counter[str]()
    for path, weight in weights.items():
        totals[path.partition("/")[0]] += weight
    return LimitExceeded(
        _(
            "The folder holds more than %(limit)s, above all in “%(name)s”. List that in .gitignore.",
            limit=limit,
            name=storable(totals.most_common(1)[0][0]),
        )
    )
