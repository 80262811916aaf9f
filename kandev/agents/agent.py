"""An agent's program, and where it is."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from kandev.core.settings import settings


@dataclass(frozen=True)
class Adapter:
    """An npm package that speaks ACP for a program that does not."""

    serves: str
    version: str


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    command: list[str]
    env: dict[str, str] = field(default_factory=dict)
    package: str = ""
    adapter: Adapter | None = None
    # The oldest major version of Node.js that it runs on.
    node: int = 0
    login: str = ""
    # The model and mode that a new session starts with.
    choices: dict[str, str] = field(default_factory=dict)

    @property
    def installed(self) -> bool:
        return not self.command or self.program is not None

    @property
    def installable(self) -> bool:
        return self.adapter is not None and not self.installed and self.find(self.adapter.serves) is not None

    @property
    def program(self) -> str | None:
        """The user's own copy comes before the one that Kandev installed."""
        found = self.find(self.command[0])
        if found or not self.adapter:
            return found
        return shutil.which(self.command[0], path=self.adapter_folder / "node_modules/.bin")

    @property
    def pinned_package(self) -> str:
        return f"{self.package}@{self.adapter.version}" if self.adapter else self.package

    @property
    def adapter_folder(self) -> Path:
        return settings().home / "adapters" / self.pinned_package.rpartition("/")[2]

    def find(self, program: str) -> str | None:
        return shutil.which(program, path=self.env.get("PATH", os.environ.get("PATH")))

    def public(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("id", "name", "installed", "installable", "login")}
