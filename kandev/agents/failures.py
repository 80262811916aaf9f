"""Says why an agent failed, and what to do about it."""

import os
import re
from pathlib import Path

from kandev.agents.agent import Agent
from kandev.agents.presets import obstacle
from kandev.core.errors import KandevError, Unavailable
from kandev.core.languages import gettext as _
from kandev.core.settings import settings

NOT_LOGGED_IN = -32000
_LOG_TAIL_BYTES = 1500


def log_path(session_id: str) -> Path:
    return settings().home / "logs" / f"{session_id}.log"


def require_startable(agent: Agent, folder: str) -> None:
    if not Path(folder).is_dir():
        raise Unavailable(
            _("The task's folder %(folder)s is gone. Put it back, then send again.", folder=folder)
        )
    if problem := obstacle(agent):
        raise Unavailable(problem)


def was_refused(error: Exception) -> bool:
    """Whether the agent answered with an error, which leaves no doubt about the outcome."""
    from acp import RequestError

    return isinstance(error, RequestError)


def explain(error: Exception, agent: Agent | None, session_id: str) -> str:
    if isinstance(error, KandevError) or agent is None:
        return str(error)
    if getattr(error, "code", None) == NOT_LOGGED_IN:
        how = _("Run `%(command)s` in a terminal", command=agent.login) if agent.login else _("Log it in")
        text = _("%(agent)s is not logged in. %(how)s, then send again.", agent=agent.name, how=how)
        return f"{text}\n{error}"
    if was_refused(error):
        text = _("%(agent)s answered with an error: %(error)s", agent=agent.name, error=error)
        return f"{text}\n{_details(error)}".strip()
    if isinstance(error, TimeoutError):
        text = _("%(agent)s did not answer, so Kandev ended it. Send again to restart it.", agent=agent.name)
    elif isinstance(error, ConnectionError):
        text = _("%(agent)s exited unexpectedly. Send again to restart it.", agent=agent.name)
    else:
        text = _("Kandev could not run %(agent)s: %(error)s", agent=agent.name, error=error)
    return f"{text}\n{_log_tail(session_id)}".strip()


def _details(error: Exception) -> str:
    match data := getattr(error, "data", None):
        case {"details": str(text)} | {"message": str(text)}:
            return "" if text in str(error) else text
    return str(data or "")


def _log_tail(session_id: str) -> str:
    if not log_path(session_id).exists():
        return ""
    with log_path(session_id).open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", file.read().decode(errors="replace"))
