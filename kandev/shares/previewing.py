"""Builds the preview of a stored session, or finds the one that was built before."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import unquote

import msgspec
import sqlalchemy as sa
from flask import current_app
from flask.sansio.app import App

from kandev import __version__
from kandev.attachments.models import Attachment
from kandev.conversations.models import WARMING_UP, Delivery, Kind, Message, Session
from kandev.conversations.sessions import get_session
from kandev.conversations.shapes import Origin
from kandev.core import logins
from kandev.core.changes import Topic, revisions
from kandev.core.database import db
from kandev.core.errors import Conflict, KandevError, NotFound
from kandev.core.languages import gettext as _
from kandev.core.languages import language
from kandev.core.schemas import fingerprint
from kandev.shares import credentials, kept
from kandev.shares.building import build
from kandev.shares.inputs import Choices, Conversation, Line, Picture, Surroundings
from kandev.shares.kept import Preview
from kandev.shares.snapshot import SessionFacts
from kandev.shares.surroundings import survey
from kandev.tasks import get_task

log = logging.getLogger(__name__)

_AGENT_ENVIRONMENTS = "kandev.agent_environments"


def learn_agent_environments(app: App, read: Callable[[], Iterable[Mapping[str, str]]]) -> None:
    """Agents are a layer above, which hands in their variables so that their keys are redacted."""
    app.extensions[_AGENT_ENVIRONMENTS] = read


def task_of(session_id: str) -> str:
    session = db.session.get(Session, session_id)
    if session is None:
        raise NotFound(
            _("There is no session “%(id)s”. The Share dialog shows a session’s id.", id=session_id[:100])
        )
    return session.task_id


def shareable_session(task_id: str, session_id: str) -> Session:
    session = get_session(task_id, session_id)
    if not is_shareable(session):
        raise Conflict(
            _("This session has nothing to share yet. Wait until its agent has started."),
            code="session_not_shareable",
        )
    return session


def is_shareable(session: Session) -> bool:
    return session.state not in WARMING_UP


def preview(session: Session, choices: Choices, *, afresh: bool = False) -> Preview:
    task = get_task(session.task_id)
    facts = SessionFacts(session.agent, session.model, session.created_at, session.completed_at)
    origin = Origin.of(session.origin) if session.import_key else Origin(task.workspace_path, local=True)
    surroundings = _surroundings(origin)
    # The revision is read before the messages, so a message in between can only cause a needless build.
    revision = revisions(task.id)[Topic.MESSAGES]
    inputs = fingerprint(
        [__version__, language(), session.id, revision, task.title, task.step, facts, surroundings, choices]
    )
    if not afresh and (earlier := kept.built_from(inputs)):
        return earlier
    conversation = Conversation(task.title, facts, _lines(session), task.step)
    built = _built(session.id, conversation, surroundings, choices)
    kept.keep(built, inputs)
    return built


def without_session(conversation: Conversation, origin: Origin, choices: Choices) -> Preview:
    """For a conversation that is stored only if its preview is accepted."""
    return _built("", conversation, _surroundings(origin), choices)


def earlier_preview(session: Session, digest: str, choices: Choices | None = None) -> Preview:
    """With `choices`, only if it was built with them: a phrase typed since must not go out unredacted."""
    found = kept.with_digest(digest)
    if found is None or found.session_id != session.id or choices not in (None, found.choices):
        raise Conflict(
            _("That preview is out of date, so nothing was published. Check a new preview, then try again."),
            code="preview_expired",
        )
    return found


def _surroundings(origin: Origin) -> Surroundings:
    own = [logins.token(), *credentials.known_tokens(), unquote(db.engine.url.password or "")]
    return survey(origin, current_app.extensions[_AGENT_ENVIRONMENTS](), filter(None, own))


def _lines(session: Session) -> list[Line]:
    # Columns, because loading thousands of rows as objects takes longer than redacting them.
    columns = (
        Message.position,
        Message.role,
        Message.type,
        Message.content,
        Message.data,
        Message.created_at,
    )
    query = sa.select(*columns).where(
        Message.session_id == session.id,
        Message.position.is_not(None),
        Message.type.in_((Kind.MESSAGE, Kind.TOOL_CALL)),
        Message.delivery.is_distinct_from(Delivery.CANCELLED),
    )
    lines = [Line(*row) for row in db.session.execute(query.order_by(Message.position))]  # type: ignore[arg-type]
    pictures = _pictures(session)
    for line in lines:
        line.pictures = pictures.get(line.number, ())
    return lines


def _pictures(session: Session) -> dict[int | None, list[Picture]]:
    query = sa.select(Message.position, Attachment).join(Message.attachments)
    pictures = defaultdict(list)
    for position, file in db.session.execute(
        query.where(Message.session_id == session.id).order_by(Attachment.created_at)
    ):
        if file.is_image:
            pictures[position].append(Picture(file.id, file.media_type, file.path.read_bytes))
    return pictures


def _built(
    session_id: str, conversation: Conversation, surroundings: Surroundings, choices: Choices
) -> Preview:
    try:
        snapshot, report = build(conversation, surroundings, choices)
    except KandevError:
        raise
    except Exception as error:
        # Only the type: the exception's text may quote what was being redacted.
        log.error("event=share.redact session=%s outcome=failed cause=%s", session_id, type(error).__name__)
        raise KandevError(
            _(
                "Redaction failed (%(cause)s), so nothing was shared. Please report this as a bug.",
                cause=type(error).__name__,
            )
        ) from None
    return Preview(session_id, choices, msgspec.Raw(msgspec.json.encode(snapshot)), report)
