"""A session's model and mode: what the user chose, and what the agent has."""

from kandev.agents.offer import Report
from kandev.conversations import messages
from kandev.conversations.models import UNDECIDED, Kind, Session
from kandev.conversations.sessions import changing_session, get_session
from kandev.core.changes import Topic, bump
from kandev.core.errors import Conflict, Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import Schema


class Choice(Schema):
    value: str


def choose(task_id: str, session_id: str, name: str, value: str) -> Session:
    with changing_session(task_id, session_id) as session:
        if name not in session.options:
            raise Conflict(
                _(
                    "The agent offers no “%(name)s” to choose. If it is starting, wait until it is ready.",
                    name=name[:100],
                )
            )
        offered = [known["id"] for known in session.options[name]["values"]]
        if value not in offered:
            raise Invalid(
                _(
                    "The agent does not offer “%(value)s”. Choose one of: %(offered)s.",
                    value=value[:100],
                    offered=", ".join(offered),
                )
            )
        _change(session, {name: value})
        return session


def reconcile(task_id: str, session_id: str, report: Report) -> dict[str, str]:
    """Stores what the agent reports, and returns the values that it has yet to be given."""
    session = get_session(task_id, session_id)
    if report.moves or report.options != session.options or report.commands not in ([], session.commands):
        with changing_session(task_id, session_id) as session:
            store(session, report)
    return _unapplied(session)


def store(session: Session, report: Report) -> None:
    # Commands come some time after a start, and the earlier ones serve until then.
    session.options, session.commands = report.options, report.commands or session.commands
    if "model" in report.options:
        session.model = report.options["model"]["current"]
    _change(session, report.moves)


def are_in_effect(session: Session) -> bool:
    return not session.needs and not _unapplied(session)


def _unapplied(session: Session) -> dict[str, str]:
    return {
        name: value["id"]
        for name, value in session.chosen.items()
        if value and value["id"] != session.options[name]["current"]
    }


def reject(task_id: str, session_id: str, name: str, value: str) -> None:
    """Going on with another model or mode than the chosen one could cost money or act unasked."""
    with changing_session(task_id, session_id) as session:
        notice = _("The agent did not accept “%(value)s”. Choose again.", value=value)
        messages.append_notice(session, Kind.ERROR, notice)
        if session.choices.get(name) == value:
            _change(session, {name: UNDECIDED})


def _change(session: Session, values: dict[str, str]) -> None:
    session.choices = session.choices | values
    bump(session.task_id, Topic.SESSIONS)
