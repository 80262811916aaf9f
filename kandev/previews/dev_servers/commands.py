"""Suggests the commands that serve a project, from the files that it holds."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import msgspec

from kandev.core.schemas import MIB
from kandev.previews import workspace

MAX_SUGGESTIONS = 6
_MAX_DEPTH = 2
_SCRIPTS = ("dev", "develop", "start", "serve")
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_BY_FILE = {
    "bin/dev": "bin/dev",
    "bin/rails": "bin/rails server",
    "artisan": "php artisan serve",
    "hugo.toml": "hugo server",
    "_config.yml": "bundle exec jekyll serve",
    "mkdocs.yml": "mkdocs serve",
    "compose.yaml": "docker compose up",
    "compose.yml": "docker compose up",
    "docker-compose.yml": "docker compose up",
}


class _Package(msgspec.Struct, rename="camel"):
    scripts: dict[str, Any] = {}
    dependencies: dict[str, Any] = {}
    dev_dependencies: dict[str, Any] = {}
    package_manager: str = ""


def suggestions(folder: Path) -> list[str]:
    """The likeliest first."""
    near = takewhile(
        lambda path: len(path.parts) - len(folder.parts) <= _MAX_DEPTH, workspace.directories(folder)
    )
    commands = (
        command
        if directory == folder
        else f"cd {shlex.quote(f'./{directory.relative_to(folder)}')} && {command}"
        for directory in near
        for command in dict.fromkeys([*_node(directory, folder), *_python(directory), *_others(directory)])
    )
    return list(islice(commands, MAX_SUGGESTIONS))


def _node(directory: Path, folder: Path) -> Iterator[str]:
    package = _package(directory)
    script = next((name for name in _SCRIPTS if name in package.scripts), None)
    if script is None:
        return
    # In a monorepo, the lock file and the installed packages are at the top.
    places = (directory, folder)
    tool = next(filter(None, map(_package_tool, places)), "npm")
    installed = any(workspace.holds(place, name) for place in places for name in ("node_modules", ".pnp.cjs"))
    install = (
        f"{tool} install && " if not installed and (package.dependencies or package.dev_dependencies) else ""
    )
    yield f"{install}{tool} run {script}"


def _package(directory: Path) -> _Package:
    with suppress(msgspec.MsgspecError):
        return msgspec.json.decode(_text(directory / "package.json"), type=_Package)
    return _Package()


def _package_tool(directory: Path) -> str | None:
    declared = _package(directory).package_manager.partition("@")[0]
    if declared in ("npm", *_LOCK_FILES.values()):
        return declared
    return next((tool for name, tool in _LOCK_FILES.items() if workspace.holds(directory, name)), None)


def _python(directory: Path) -> Iterator[str]:
    environments = [f"{name}/bin/python" for name in (".venv", "venv") if workspace.holds(directory, name)]
    python = "uv run python" if workspace.holds(directory, "uv.lock") else [*environments, "python3"][0]
    if workspace.holds(directory, "manage.py"):
        yield f"{python} manage.py runserver"
    for module in ("app", "wsgi", "main"):
        code = _text(directory / f"{module}.py")
        if re.search(r"\bFlask\(", code):
            yield f"{python} -m flask --app {module} run --debug"
        elif named := re.search(r"^(\w+) = FastAPI\(", code, re.MULTILINE):
            yield f"{python} -m uvicorn {module}:{named[1]} --reload"


def _others(directory: Path) -> Iterator[str]:
    return (command for name, command in _BY_FILE.items() if workspace.holds(directory, name))


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size < MIB:
            return file.read_text(encoding="utf-8-sig", errors="replace")
    return ""
