"""The Node.js that the adapters and Gemini CLI run on."""

import re
import subprocess
from pathlib import Path

from kandev.agents.agent import Agent
from kandev.core.languages import gettext as _
from kandev.core.processes import inherited_environment


def runs(program: str) -> bool:
    """Whether the program is a script for the Node.js on PATH."""
    try:
        with Path(program).open("rb") as file:
            return re.match(rb"#!\S*/env .*\bnode\b", file.read(100)) is not None
    except OSError:
        return False


def shortfall(agent: Agent) -> str | None:
    """Why the Node.js on PATH will not do for this agent."""
    version = _version(agent)
    if version and int(version.partition(".")[0]) >= agent.node:
        return None
    return _(
        "%(agent)s needs Node.js %(needed)d or newer, and Kandev found %(found)s. "
        "Install a newer one, then restart Kandev.",
        agent=agent.name,
        needed=agent.node,
        found=version or _("none"),
    )


def _version(agent: Agent) -> str | None:
    environment = inherited_environment() | agent.env
    try:
        answer = subprocess.run(["node", "--version"], env=environment, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.match(rb"v(\d+\.[\d.]+)", answer.stdout)
    return found[1].decode() if found else None
