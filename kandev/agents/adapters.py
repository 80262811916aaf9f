"""Installs an agent's ACP adapter into Kandev's home."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from kandev.agents import node
from kandev.agents.agent import Agent
from kandev.agents.presets import get_agent
from kandev.conversations.models import BUSY, State
from kandev.conversations.sessions import changing_session, get_session, set_state
from kandev.core.errors import Conflict, Unavailable
from kandev.core.languages import gettext as _
from kandev.core.processes import child_process
from kandev.core.schemas import storable

_NPM_OPTIONS = (
    *("--save-exact", "--ignore-scripts", "--include=optional", "--global=false"),
    *("--no-audit", "--no-fund", "--no-update-notifier", "--no-color", "--loglevel=http"),
)
_ERROR_LINES = 12


def request_install(task_id: str, session_id: str) -> None:
    """The session's runner installs the adapter, and then starts it."""
    _require_installable(get_agent(get_session(task_id, session_id).agent))
    with changing_session(task_id, session_id) as session:
        if session.state in BUSY:
            raise Conflict(_("The session is starting. Try again in a moment."))
        session.install_requested = True
        set_state(session, State.STARTING)


def _require_installable(agent: Agent) -> None:
    if not agent.installable:
        raise Conflict(
            _("%(agent)s has no adapter to install. Send a message to start it.", agent=agent.name)
        )
    if problem := node.shortfall(agent):
        raise Unavailable(problem)
    if not agent.find("npm"):
        raise Unavailable(_("npm was not found. Install it with Node.js, then restart Kandev."))


async def install(agent: Agent, session_id: str, show: Callable[[str], Awaitable[None]]) -> None:
    """Into a folder of its own first, so that half an adapter never counts as installed."""
    draft = agent.adapter_folder.with_name(f".{session_id}")
    try:
        await asyncio.to_thread(_empty, draft)
        await _run_npm(agent, draft, show)
        # Another session may have been quicker.
        if not agent.installed:
            await asyncio.to_thread(shutil.rmtree, agent.adapter_folder, ignore_errors=True)
            draft.rename(agent.adapter_folder)
    finally:
        await asyncio.to_thread(shutil.rmtree, draft, ignore_errors=True)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


async def _run_npm(agent: Agent, folder: Path, show: Callable[[str], Awaitable[None]]) -> None:
    command = ["npm", "install", "--prefix", str(folder), *_NPM_OPTIONS, agent.pinned_package]
    async with child_process(
        command, folder=str(folder), environment=agent.env, stderr=asyncio.subprocess.STDOUT
    ) as npm:
        assert npm.stdout
        said = await _follow(npm.stdout, agent, show)
        if await npm.wait():
            text = _(
                "npm could not install %(package)s. Check its message and your connection, then try again.",
                package=agent.pinned_package,
            )
            raise Unavailable("\n".join([text, *said[-_ERROR_LINES:]]))


async def _follow(
    output: asyncio.StreamReader, agent: Agent, show: Callable[[str], Awaitable[None]]
) -> list[str]:
    """Shows the number of downloads so far, and returns the rest of what npm said."""
    downloads, said = 0, []
    await show(_progress(agent, downloads))
    async for raw in output:
        line = storable(raw.decode(errors="replace")).rstrip()
        if not line.startswith("npm http"):
            said.append(line)
        elif ".tgz" in line:
            downloads += 1
            await show(_progress(agent, downloads))
    return said


def _progress(agent: Agent, downloads: int) -> str:
    return _(
        "Installing %(package)s. Packages fetched: %(count)d", package=agent.pinned_package, count=downloads
    )
