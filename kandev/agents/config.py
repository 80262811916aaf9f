"""The agents that `config.toml` adds or overrides."""

import json
import shlex
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec

from kandev.agents.agent import Agent
from kandev.conversations.models import HANDOFF
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import Schema
from kandev.core.settings import settings


class Entry(Schema):
    command: Annotated[list[str], msgspec.Meta(min_length=1)] | str = ""
    env: dict[str, str | bool | int | float] = {}
    name: str = ""
    model: str = ""
    mode: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.command, str):
            self.command = shlex.split(self.command)


class _Config(Schema):
    agents: dict[str, Entry] = {}


def entries() -> dict[str, Entry]:
    path = settings().home / "config.toml"
    try:
        saved = path.read_bytes()
        return msgspec.convert(tomllib.loads(saved.decode(json.detect_encoding(saved))), _Config).agents
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise Invalid(
            _("Cannot read %(path)s: %(cause)s. Correct that file.", path=path, cause=error)
        ) from error


def configured(name: str, entry: Entry, preset: Agent | None) -> Agent:
    agent = preset or Agent(name, name, [])
    command = list(entry.command) or agent.command
    if not command or name == HANDOFF:
        raise Invalid(
            _("In config.toml, [agents.%(name)s] needs a command and a name of its own.", name=name)
        )
    program = str(Path(command[0]).expanduser()) if command[0].startswith("~/") else command[0]
    choices = {name: value for name, value in (("model", entry.model), ("mode", entry.mode)) if value}
    return replace(
        agent,
        name=entry.name or agent.name,
        command=[program, *command[1:]],
        env=agent.env
        | {
            key: str(value).lower() if isinstance(value, bool) else str(value)
            for key, value in entry.env.items()
        },
        choices=agent.choices | choices,
        adapter=agent.adapter if command[:1] == agent.command[:1] else None,
    )
