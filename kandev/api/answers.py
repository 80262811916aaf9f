"""The shapes of the API's answers. Features build them; a test holds real answers against these."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from kandev.conversations import models as conversations
from kandev.feedback import captures
from kandev.previews.models import Kind, Run
from kandev.review.models import Outcome, Verdict
from kandev.review.sightings import Sighting
from kandev.tasks import Step


class Error(Struct):
    error: str
    code: str
    details: dict[str, Any] = {}


class Task(Struct):
    id: str
    title: str
    workspace_path: str
    step: Step
    branch: str | None
    created_at: datetime
    archived_at: datetime | None


class TaskSummary(Task):
    state: conversations.State | None
    pending: int


class Tasks(Struct):
    tasks: list[TaskSummary]


class NewCommit(Struct):
    id: str


class Plan(Struct):
    task_id: str
    content: str
    version: int


class Agent(Struct):
    id: str
    name: str
    installed: bool
    installable: bool
    login: str


class Agents(Struct):
    agents: list[Agent]
    default: str


class Session(Struct):
    id: str
    task_id: str
    agent: str
    state: conversations.State
    activity: str | None
    needs: list[str]
    model: str | None
    created_at: datetime


class Sessions(Struct):
    sessions: list[Session]


class Option(Struct):
    value: str | None
    values: list[conversations.OptionValue]


class Options(Struct):
    options: dict[str, Option]
    commands: list[conversations.Command]


class Attachment(Struct):
    id: str
    name: str
    media_type: str
    size: int
    width: int | None
    height: int | None


class Message(Struct):
    id: str
    role: conversations.Role
    type: conversations.Kind
    content: str
    data: dict[str, Any] | None
    delivery: conversations.Delivery | None
    created_at: datetime
    version: int
    attachments: list[Attachment]


class Messages(Struct):
    messages: list[Message]


class Admission(Struct):
    id: str
    delivery: Literal["direct", "queued"]


class Queue(Struct):
    entries: list[Message]
    cancelled: list[Message]
    paused: bool


class _Pending(Struct):
    id: str
    task_id: str
    comment: str
    version: int
    created_at: datetime
    updated_at: datetime


class PlanComment(_Pending):
    selected_text: str


class Feedback(_Pending):
    kind: Literal["text", "element", "screenshot"]
    source_kind: Literal["browser", "html_file"]
    source_session_id: str | None
    source_label: str
    source_path: str | None
    page_route: str
    page_hash_route: str | None
    page_title: str
    selected_text: str | None
    text_anchor: captures.TextAnchor | None
    element_snapshot: captures.ElementSnapshot | None
    capture_rect: captures.CaptureRect | None
    diagnostics: list[captures.Diagnostic] | None
    screenshot_attachment_id: str | None


class _Collection(Struct):
    task_id: str
    revision: int


class PendingFeedback(_Collection):
    items: list[Feedback]


class PendingPlanComments(_Collection):
    items: list[PlanComment]


class Preview(Struct):
    id: str
    kind: Kind
    label: str
    address: str
    opened_at: datetime
    url: str | None


class Previews(Struct):
    previews: list[Preview]


class DevServer(Struct):
    id: str
    command: str
    state: Run
    url: str | None
    exit_code: int | None
    log: str


class ChangedFile(Struct):
    path: str
    status: Literal["added", "modified", "deleted"]
    old: str
    new: str
    added: int | None
    removed: int | None


class Changes(Struct):
    total: int
    offset: int
    files: list[ChangedFile]


class Turn(Struct):
    id: str
    title: str
    problem: str | None
    changed_files: int
    reverted: bool
    started_at: datetime
    ended_at: datetime | None


class Turns(Struct):
    turns: list[Turn]


class ReviewItem(Struct):
    id: str
    turn_id: str
    number: int
    comment: str
    capture: dict[str, Any]
    round: int
    outcome: Outcome | None
    sighting: Sighting | None
    verdict: Verdict | None
    follow_up: str | None


class ReviewItems(Struct):
    items: list[ReviewItem]


class Share(Struct):
    id: str
    url: str
    title: str
    created_at: datetime
    revoked_at: datetime | None
    gone_at: datetime | None
    snapshot_size_bytes: int


class Shares(Struct):
    shares: list[Share]
