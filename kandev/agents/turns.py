"""A session's changes of state, each one transaction. Requests ask for them; the runtime carries them out."""

from dataclasses import dataclass

import sqlalchemy as sa

from kandev.agents import choices, permissions
from kandev.agents.agent import Agent
from kandev.agents.logs import begin_log
from kandev.agents.offer import Report
from kandev.agents.presets import get_agent
from kandev.conversations import messages, queue
from kandev.conversations.models import BUSY, HANDOFF, WARMING_UP, Delivery, Kind, Message, Session, State
from kandev.conversations.sessions import changing_session, get_session, set_state
from kandev.core.changes import Topic, bump
from kandev.core.database import db
from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.core.schemas import storable
from kandev.tasks import folder_of, get_task


@dataclass(frozen=True)
class Orders:
    """What the user has asked of a running agent."""

    busy: bool
    stop: bool
    ended: bool
    answers: dict[str, str]
    folder: str


def request_stop(task_id: str, session_id: str) -> None:
    with changing_session(task_id, session_id) as session:
        if session.state in BUSY:
            session.stop_requested = True
            queue.pause(session)
            bump(task_id, Topic.SESSIONS)


def complete(task_id: str, session_id: str) -> None:
    """Ends the agent's program. Another message starts it again."""
    with changing_session(task_id, session_id) as session:
        if session.state in BUSY:
            raise Conflict(_("The agent is still working. Stop it first."))
        set_state(session, State.COMPLETED)


def busy_sessions() -> list[tuple[str, str]]:
    query = sa.select(Session.task_id, Session.id).where(Session.state.in_(BUSY), Session.agent != HANDOFF)
    return [(task_id, session_id) for task_id, session_id in db.session.execute(query)]


def recover() -> None:
    """A message that was being sent when Kandev stopped is never sent again unasked."""
    for ids in busy_sessions():
        if queue.with_delivery(get_session(*ids), Delivery.SENDING):
            fail(*ids, _("Kandev stopped during this turn. Check what the agent did before you resend."))


def orders(task_id: str, session_id: str) -> Orders:
    session = get_session(task_id, session_id)
    busy = session.state in BUSY
    answers = permissions.answers(session) if busy else {}
    ended = session.state == State.COMPLETED
    return Orders(busy, session.stop_requested, ended, answers, get_task(task_id).workspace_path)


def begin_start(task_id: str, session_id: str) -> tuple[Session, Agent, str]:
    """Returns the session, its agent and its folder."""
    with changing_session(task_id, session_id) as session:
        agent = get_agent(session.agent)
        begin_log(session_id)
        session.choices = agent.choices | session.choices
        set_state(session, State.STARTING if session.state in WARMING_UP else State(session.state))
        session.activity = _("Starting %(agent)s. This can take half a minute.", agent=agent.name)
        return session, agent, str(folder_of(get_task(task_id)))


def show_activity(task_id: str, session_id: str, activity: str | None) -> None:
    with changing_session(task_id, session_id) as session:
        session.activity = activity
        bump(task_id, Topic.SESSIONS)


def put_off_start(task_id: str, session_id: str) -> bool:
    """Whether the session can do without its agent for now, because no message waits."""
    with changing_session(task_id, session_id) as session:
        if queue.with_delivery(session, Delivery.WAITING):
            return False
        _end_turn(session, State.IDLE)
        return True


def finish_install(task_id: str, session_id: str) -> None:
    with changing_session(task_id, session_id) as session:
        session.install_requested = False
        messages.append_notice(session, Kind.STATUS, _("The adapter is installed."))


def finish_start(task_id: str, session_id: str, report: Report, remembers: bool) -> None:
    with changing_session(task_id, session_id) as session:
        if session.agent_session_id and not remembers:
            notice = _("The agent could not resume, so it does not remember the messages above.")
            messages.append_notice(session, Kind.STATUS, notice)
        choices.store(session, report)
        has_work = session.stop_requested or queue.with_delivery(session, Delivery.WAITING)
        set_state(session, State.RUNNING if has_work else State.IDLE)


def reserve(task_id: str, session_id: str, agent_session_id: str) -> Message | None:
    """The next message, committed as being sent. It waits until the agent has the chosen model and mode."""
    with changing_session(task_id, session_id) as session:
        # One that is being sent already is of this very call, whose first answer the database lost.
        waiting = queue.with_delivery(session, Delivery.WAITING, Delivery.SENDING)
        if session.stop_requested or not waiting:
            return None
        folder_of(get_task(task_id))
        state = State.WAITING_FOR_INPUT if session.needs else State.RUNNING
        if session.state != state:
            set_state(session, state)
        if not choices.are_in_effect(session):
            return None
        session.agent_session_id = agent_session_id
        queue.mark(session, waiting[0], Delivery.SENDING)
        return waiting[0]


def finish(task_id: str, session_id: str, stop_reason: str) -> None:
    notices = {
        "cancelled": _("Stopped."),
        "refusal": _("The agent refused to go on."),
        "max_tokens": _("The agent reached its limit of tokens. Ask it to continue."),
        "max_turn_requests": _("The agent reached its limit of steps. Ask it to continue."),
    }
    with changing_session(task_id, session_id) as session:
        stopped = stop_reason == "cancelled"
        if stopped:
            _settle(session, Delivery.WAITING, Delivery.CANCELLED)
        _settle(session, Delivery.SENDING, Delivery.DELIVERED)
        if stop_reason in notices:
            messages.append_notice(session, Kind.STATUS, notices[stop_reason])
        _end_turn(session, State.CANCELLED if stopped else State.IDLE)


def fail(task_id: str, session_id: str, explanation: str, outcome: Delivery = Delivery.UNKNOWN) -> None:
    with changing_session(task_id, session_id) as session:
        _settle(session, Delivery.WAITING, Delivery.FAILED)
        _settle(session, Delivery.SENDING, outcome)
        messages.append_notice(session, Kind.ERROR, storable(explanation))
        queue.pause(session)
        _end_turn(session, State.FAILED)


def _settle(session: Session, current: Delivery, outcome: Delivery) -> None:
    for message in queue.with_delivery(session, current):
        queue.mark(session, message, outcome)


def _end_turn(session: Session, state: State) -> None:
    permissions.withdraw(session)
    session.stop_requested = session.install_requested = False
    # A message waits already if the turn is being ended for the second time.
    set_state(session, State.RUNNING if queue.with_delivery(session, Delivery.WAITING) else state)
    queue.advance(session)
