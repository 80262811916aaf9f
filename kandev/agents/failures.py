"""Says why an agent failed, and what to do about it."""

from kandev.agents.agent import Agent
from kandev.agents.limits import Misbehaved
from kandev.core.errors import KandevError
from kandev.core.languages import gettext as _

NOT_LOGGED_IN = -32000
_MAX_QUOTED_CHARS = 2000


def was_refused(error: Exception) -> bool:
    """Whether the agent answered with an error, which leaves no doubt about the outcome."""
    from acp import RequestError

    return isinstance(error, RequestError)


def explain(error: Exception, agent: Agent | None, last_words: str) -> str:
    said = str(error)[:_MAX_QUOTED_CHARS]
    if isinstance(error, Misbehaved):
        text = said
    elif isinstance(error, KandevError) or agent is None:
        return str(error)
    elif getattr(error, "code", None) == NOT_LOGGED_IN:
        text, last_words = _how_to_log_in(agent), said
    elif was_refused(error):
        text = _("%(agent)s answered with an error: %(error)s", agent=agent.name, error=said)
        last_words = _details(error)[:_MAX_QUOTED_CHARS]
    elif isinstance(error, TimeoutError):
        text = _("%(agent)s did not answer, so Kandev ended it. Send again to restart it.", agent=agent.name)
    elif isinstance(error, ConnectionError):
        text = _("%(agent)s exited unexpectedly. Send again to restart it.", agent=agent.name)
    else:
        text = _("Kandev could not run %(agent)s: %(error)s", agent=agent.name, error=said)
    return f"{text}\n{last_words}".strip()


def _how_to_log_in(agent: Agent) -> str:
    if not agent.login:
        return _("%(agent)s is not logged in. Log it in, then send again.", agent=agent.name)
    return _(
        "%(agent)s is not logged in. Run `%(command)s` in a terminal, then send again.",
        agent=agent.name,
        command=agent.login,
    )


def _details(error: Exception) -> str:
    match data := getattr(error, "data", None):
        case {"details": str(text)} | {"message": str(text)}:
            return "" if text in str(error) else text
    return str(data or "")
