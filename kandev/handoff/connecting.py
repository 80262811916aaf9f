"""The one line that connects each common agent to `kandev mcp`."""

import json
import shlex
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from kandev.core.settings import default_database_url, settings


def connection_lines() -> dict[str, str]:
    # Agents start their servers with a bare environment and a PATH of their own.
    command = ["env", *_variables(), str(Path(sysconfig.get_path("scripts"), "kandev")), "mcp"]
    line = shlex.join(command)
    return {
        "Claude Code": f"claude mcp add --scope user kandev -- {line}",
        "Codex": f"codex mcp add kandev -- {line}",
        "Gemini CLI": f"gemini mcp add --scope user kandev {line}",
        "OpenCode": f"opencode mcp add kandev -- {line}",
        "mcp.json": json.dumps({"mcpServers": {"kandev": {"command": command[0], "args": command[1:]}}}),
    }


def _variables() -> Iterator[str]:
    yield f"KANDEV_HOME={settings().home}"
    if settings().database_url != default_database_url(settings().home):
        url = sa.make_url(settings().database_url)
        # Neither a page nor an agent's settings may hold the password.
        public = url._replace(password=None).difference_update_query(["password", "sslpassword"])
        yield f"KANDEV_DATABASE_URL={public.render_as_string()}"
