"""The folder in which Kandev keeps its data, which only its owner may read."""

import os
import stat
import time
from itertools import count
from pathlib import Path

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _

# These hold the user's work.
_PRIVATE = ("attachments", "backups", "checkpoints", "logs", "share-previews", "worktrees")
_OTHERS = (
    "adapters",
    "cache",
    "unsettled",
    "config.toml",
    "demos",
    "github-token",
    "imported",
    "language",
    "token",
)


def prepare(name: str) -> Path:
    folder = Path(os.path.expanduser(name)).resolve()  # noqa: PTH111 - Path's raises for an unknown user
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            _make_private(folder)
    except OSError as error:
        raise _unusable(folder, str(error.strerror)) from error
    return folder


def _make_private(folder: Path) -> None:
    """A folder that serves other purposes too keeps its mode."""
    mode = folder.stat().st_mode
    if not mode & stat.S_ISVTX and all(map(_is_own, folder.iterdir())):
        folder.chmod(0o700)
    elif mode & stat.S_IWOTH:
        # Anyone could put a token or an agent's command there.
        raise _unusable(folder, _("every user may write there"))
    else:
        for name in _PRIVATE:
            (folder / name).mkdir(0o700, exist_ok=True)


def _is_own(entry: Path) -> bool:
    return entry.name in _PRIVATE + _OTHERS or entry.name.startswith(("kandev.", ".kandev-"))


def _unusable(folder: Path, cause: str) -> Invalid:
    return Invalid(
        _(
            "Cannot keep data in %(folder)s (%(cause)s). Set KANDEV_HOME to a folder of yours.",
            folder=folder,
            cause=cause,
        )
    )


def new_backup_path(home: Path, occasion: str, suffix: str) -> Path:
    (home / "backups").mkdir(0o700, exist_ok=True)
    return dated_path(home / "backups", occasion, suffix)


def dated_path(folder: Path, name: str, suffix: str) -> Path:
    """One that is not taken."""
    stem = f"{name}-{time.strftime('%Y-%m-%d-%H%M%S')}"
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
