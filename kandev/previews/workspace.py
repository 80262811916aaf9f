"""Which files of a task's folder a preview may show."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import storable
from kandev.core.settings import settings
from kandev.tasks import present

MAX_OFFERED_FILES = 12
_MAX_SEARCHED_DIRECTORIES = 300
# What these hold is somebody else's, generated, or not a page until a server has rendered it.
_NOT_OFFERED = {"node_modules", "venv", "vendor", "target", "coverage", "htmlcov", "templates", "__pycache__"}


def is_html(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def holds(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name)


def html_file(folder: Path, path: str) -> PurePosixPath:
    """The page that a path names, relative to the folder."""
    folder = present(folder)
    file = confined(folder, path)
    if os.path.isdir(file):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        file = confined(folder, str(file / "index.html"))
    if not is_html(file.name) or not os.path.isfile(file):  # noqa: PTH113
        raise Invalid(
            _("“%(path)s” is not an HTML file in the task's folder. Check its name.", path=path[:200])
        )
    return PurePosixPath(file.relative_to(folder))


def confined(folder: Path, path: str) -> Path:
    """The real location of a path, unless it or a link on its way is hidden or leaves the folder."""
    if "\0" in path:
        raise Invalid(_("The address holds a NUL character."))
    named = Path(os.path.normpath(folder / path))
    real = Path(os.path.realpath(named))
    for place in (named, real):
        if not place.is_relative_to(folder):
            raise Invalid(
                _("“%(path)s” leads outside the task's folder, so it is not shown.", path=path[:200])
            )
        if any(part.startswith(".") for part in place.relative_to(folder).parts):
            raise Invalid(_("“%(path)s” is hidden, and previews never show dotfiles.", path=path[:200]))
    if storable(str(real)) != str(real):
        raise Invalid(_("“%(path)s” leads to a name that is not valid text. Rename it.", path=path[:200]))
    home = settings().home
    if real.is_relative_to(home) and home not in folder.parents:
        raise Invalid(_("“%(path)s” is in Kandev's own data, which previews never show.", path=path[:200]))
    return real


def offered_pages(folder: Path) -> list[str]:
    """The HTML files nearest the top of the folder."""
    pages = (
        str(file.relative_to(folder))
        for directory in directories(folder)
        for file in sorted(_entries(directory), key=lambda file: file.name != "index.html")
        if is_html(file.name)
    )
    return list(islice(pages, MAX_OFFERED_FILES))


def directories(folder: Path) -> Iterator[Path]:
    """The project's own directories, shallowest first."""
    waiting = deque([folder])
    for _count in range(_MAX_SEARCHED_DIRECTORIES):
        if not waiting:
            return
        yield (directory := waiting.popleft())
        waiting.extend(
            path for path in _entries(directory) if path.name not in _NOT_OFFERED and path.is_dir()
        )


def _entries(directory: Path) -> list[Path]:
    with suppress(OSError), os.scandir(directory) as entries:
        own = (entry for entry in entries if not entry.name.startswith(".") and not entry.is_symlink())
        # A name that is not valid text could be neither shown nor requested.
        return sorted(Path(entry) for entry in own if entry.name.isprintable())
    return []
