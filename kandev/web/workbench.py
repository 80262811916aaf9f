from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, get_template_attribute, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kandev import pending
from kandev.agents import presets
from kandev.conversations import messages, queue
from kandev.conversations.models import Message, Session
from kandev.conversations.sessions import get_session, sessions_of
from kandev.conversations.shapes import Origin
from kandev.core.changes import Topic, revisions
from kandev.core.requests import fields
from kandev.core.schemas import Count, Schema
from kandev.delivery import send
from kandev.feedback import limits
from kandev.plans import Plan, get_plan
from kandev.tasks import Task, get_task

blueprint = Blueprint("workbench", __name__, url_prefix="/tasks/<task_id>")

PAGE_OF_MESSAGES = 30


@dataclass
class Workbench:
    """What the page and its pushed fragments show. Each part is read when a template asks for it."""

    task: Task
    session_id: str | None
    revisions: dict[Topic, int]

    @cached_property
    def sessions(self) -> Sequence[Session]:
        return sessions_of(self.task.id)

    @cached_property
    def session(self) -> Session | None:
        return next((session for session in self.sessions if session.id == self.session_id), None)

    @cached_property
    def agents(self) -> dict[str, presets.Agent]:
        return presets.agents_to_list()[0]

    def agent_name(self, session: Session) -> str:
        return self.agents[session.agent].name if session.agent in self.agents else session.agent

    @cached_property
    def last_messages(self) -> Sequence[Message]:
        if not self.session:
            return []
        return messages.latest(self.session, before=self.session.last_position + 1, limit=PAGE_OF_MESSAGES)

    @cached_property
    def queued(self) -> Sequence[Message]:
        return queue.entries(self.session) if self.session else []

    @cached_property
    def cancelled(self) -> Sequence[Message]:
        return queue.cancelled_entries(self.session) if self.session else []

    @cached_property
    def plan(self) -> Plan:
        return get_plan(self.task.id)

    def pending(self, topic: str) -> pending.Snapshot:
        return send.COLLECTIONS[topic].snapshot_at(self.task.id, self.revisions[Topic(topic)])

    def relative(self, text: str) -> str:
        recorded = Origin.of(self.session.origin).folder if self.session else ""
        return text.replace(f"{recorded or self.task.workspace_path}/", "")

    def api(self, endpoint: str, **values: Any) -> str:
        """The address of an API route of this session."""
        return url_for(f"api.{endpoint}", task_id=self.task.id, session_id=self.session_id, **values)


class Earlier(Schema):
    before: Count


@blueprint.get("")
def show(task_id: str) -> ResponseReturnValue:
    bench = Workbench(get_task(task_id), request.args.get("session"), revisions(task_id))
    if bench.sessions and bench.session_id not in [session.id for session in bench.sessions]:
        bench.session_id = bench.sessions[-1].id
    return render_template(
        "workbench/show.html", bench=bench, messages=bench.last_messages, limits=limits.FOR_BROWSER
    )


@blueprint.get("/sessions/<session_id>/messages")
def earlier(task_id: str, session_id: str) -> ResponseReturnValue:
    shown = messages.latest(
        get_session(task_id, session_id), before=fields(Earlier).before, limit=PAGE_OF_MESSAGES
    )
    bench = Workbench(get_task(task_id), session_id, revisions(task_id))
    return render_template("conversation/_messages.html", bench=bench, messages=shown)


@blueprint.get("/sessions/<session_id>/messages/<message_id>")
def whole_message(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    row = messages.get_message(get_session(task_id, session_id), message_id)
    bench = Workbench(get_task(task_id), session_id, revisions(task_id))
    return str(get_template_attribute("conversation/_message.html", "message")(bench, row, whole=True))


@blueprint.post("/sessions")
def create_session(task_id: str) -> ResponseReturnValue:
    session = presets.start_session(task_id, fields(presets.NewSession).agent)
    return "", 204, {"HX-Redirect": url_for(".show", task_id=task_id, session=session.id)}


@blueprint.get("/sessions/<session_id>/queue/<message_id>/editor")
def entry_editor(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    entry = queue.get_entry(get_session(task_id, session_id), message_id)
    return render_template("conversation/_entry_editor.html", task_id=task_id, entry=entry)


@blueprint.get("/plan/editor")
def plan_editor(task_id: str) -> ResponseReturnValue:
    return render_template("plans/_editor.html", plan=get_plan(task_id))
