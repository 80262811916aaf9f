"""The agents that Kandev can start: the presets, and what `config.toml` adds or overrides."""

import os
import shutil
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import msgspec
from flask_babel import gettext as _

from kandev.conversations.models import HANDOFF, Session
from kandev.conversations.sessions import create_session
from kandev.core.errors import Invalid
from kandev.core.schemas import Schema
from kandev.core.settings import settings


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)
    package: str = ""
    login: str = ""
    # The mode that asks before acting, for an agent that would start in another.
    mode: str = ""

    @property
    def installed(self) -> bool:
        path = self.env.get("PATH", os.environ.get("PATH"))
        return not self.command or shutil.which(self.command[0], path=path) is not None


PRESETS = (
    Agent(
        "claude",
        "Claude Code",
        ["claude-agent-acp"],
        package="@agentclientprotocol/claude-agent-acp",
        login="claude /login",
        mode="default",
    ),
    Agent("codex", "Codex", ["codex-acp"], package="@agentclientprotocol/codex-acp", login="codex login"),
    Agent("gemini", "Gemini CLI", ["gemini", "--acp"], package="@google/gemini-cli", login="gemini"),
    Agent("opencode", "OpenCode", ["opencode", "acp"], package="opencode-ai", login="opencode auth login"),
)


class NewSession(Schema):
    agent: str


class _Entry(Schema):
    command: Annotated[list[str], msgspec.Meta(min_length=1)] | None = None
    env: dict[str, str] = {}
    name: str = ""


class _Config(Schema):
    agents: dict[str, _Entry] = {}


def agents() -> dict[str, Agent]:
    return _in_order(_config())


def agents_to_list() -> tuple[dict[str, Agent], str]:
    """For pages, which stay readable when `config.toml` is broken: the agents, and what is wrong with it."""
    try:
        return agents(), ""
    except Invalid as error:
        return _in_order(_Config()), str(error)


def _in_order(config: _Config) -> dict[str, Agent]:
    """The user's own, the presets, and last the hand-off, which needs nothing."""
    presets = {agent.id: agent for agent in PRESETS}
    configured = {name: _configured(name, entry, presets.get(name)) for name, entry in config.agents.items()}
    handoff = Agent(HANDOFF, _("Hand-off"), [])
    return (
        configured | {name: presets[name] for name in presets if name not in configured} | {HANDOFF: handoff}
    )


def _config() -> _Config:
    path = settings().home / "config.toml"
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _Config)
    except FileNotFoundError:
        return _Config()
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise Invalid(
            _("Cannot read %(path)s: %(cause)s. Correct that file.", path=path, cause=error)
        ) from error


def _configured(name: str, entry: _Entry, preset: Agent | None) -> Agent:
    agent = preset or Agent(name, name, [])
    command = entry.command or agent.command
    if not command or name == HANDOFF:
        raise Invalid(
            _("In config.toml, [agents.%(name)s] needs a command and a name of its own.", name=name)
        )
    program = str(Path(command[0]).expanduser()) if command[0].startswith("~/") else command[0]
    return replace(agent, name=entry.name or agent.name, command=[program, *command[1:]], env=entry.env)


def get_agent(agent_id: str) -> Agent:
    known = agents()
    if agent_id not in known:
        raise Invalid(
            _(
                "There is no agent “%(name)s”. Choose one of: %(known)s.",
                name=agent_id[:100],
                known=", ".join(known),
            )
        )
    return known[agent_id]


def default_agent() -> Agent:
    return next(agent for agent in agents_to_list()[0].values() if agent.installed)


def start_session(task_id: str, agent_id: str) -> Session:
    return create_session(task_id, get_agent(agent_id).id)
