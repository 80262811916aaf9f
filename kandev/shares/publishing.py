"""Publishes, lists and revokes shares."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import sqlalchemy as sa

from kandev.conversations.models import Session
from kandev.core.changes import Topic, bump
from kandev.core.database import db, new_id, now, transaction
from kandev.core.errors import Conflict, Invalid, KandevError, LimitExceeded, NotFound, Unavailable
from kandev.core.languages import gettext as _
from kandev.core.locks import exclusively
from kandev.core.logs import logged
from kandev.core.schemas import MIB, Id, Schema, fingerprint, readable_size
from kandev.shares import credentials, files, github, previewing
from kandev.shares.inputs import Choices
from kandev.shares.kept import Preview
from kandev.shares.models import GITHUB_GIST, Share
from kandev.tasks import Task

log = logging.getLogger(__name__)

MAX_BYTES = {
    files.SNAPSHOT: 10 * MIB,
    # GitHub does not serve larger files raw, so the link would not open.
    files.PAGE: 10_000_000,
}
_MAX_DESCRIPTION_CHARS = 250


class NewShare(Schema):
    # Of the preview to publish; without it, a snapshot is built afresh.
    digest: str | None = None
    choices: Choices | None = None
    # A repeat of this id gets the first share and makes no second gist.
    id: Id | None = None
    backend: str = GITHUB_GIST


def publish(task_id: str, session_id: str, new: NewShare) -> Share:
    # A repeat waits for the first request's row. With 256 locks, a slow upload seldom holds up another.
    lock = exclusively(f"share-{fingerprint(new.id)[:2]}") if new.id else nullcontext()
    with logged("share.publish", session=session_id) as fields, lock:
        db.session.close()
        _require_known(new.backend)
        session = previewing.shareable_session(task_id, session_id)
        share = _made_earlier(session, new.id) or _upload(session, new)
        fields["share"] = share.id
    return share


def _require_known(backend: str) -> None:
    if backend != GITHUB_GIST:
        raise Invalid(_("Kandev knows no backend “%(name)s”, only github_gist.", name=backend[:100]))


def _made_earlier(session: Session, share_id: str | None) -> Share | None:
    share = db.session.get(Share, share_id) if share_id else None
    if share and share.task_session_id != session.id:
        raise Conflict(_("This id was already used for something different. Use a new id."))
    return share


def _upload(session: Session, new: NewShare) -> Share:
    token = credentials.require().token
    if new.digest is None:
        preview = previewing.preview(session, new.choices or Choices(), afresh=True)
    else:
        preview = previewing.earlier_preview(session, new.digest, new.choices)
    contents, title = _files_within_limits(preview), preview.snapshot().task.title
    # GitHub may take a minute, for which no connection to the database is held.
    db.session.close()
    with _github_failing_as("gist_upload_failed"):
        gist = github.create_gist(token, title[:_MAX_DESCRIPTION_CHARS], contents)
    share = Share(
        id=new.id or new_id(),
        task_session_id=session.id,
        title=title,
        backend=new.backend,
        external_id=gist.id,
        external_url=gist.url,
        snapshot_size_bytes=len(preview.document),
    )
    try:
        with transaction():
            db.session.add(share)
            _announce(share)
    except KandevError as error:
        raise Unavailable(f"{error} {_withdrawn(gist, token)}") from error
    return share


def _withdrawn(gist: github.Gist, token: str) -> str:
    """A link that is not recorded could not be revoked."""
    try:
        github.delete_gist(token, gist.id)
    except github.GitHubError:
        return _("The gist was created, but Kandev could not record it. Delete it at %(url)s", url=gist.url)
    return _("The gist was deleted again, so nothing is shared.")


def _files_within_limits(preview: Preview) -> dict[str, bytes]:
    require_within_limit(files.SNAPSHOT, len(preview.document))
    contents = files.render(bytes(preview.document))
    require_within_limit(files.PAGE, len(contents[files.PAGE]))
    return contents


def require_within_limit(name: str, size: int) -> None:
    if size > MAX_BYTES[name]:
        raise LimitExceeded(
            _(
                "Snapshot too large: %(name)s is %(size)s, and the limit is %(limit)s. "
                "Shorten tool output (--short-output), choose a range of messages (--first, --last), "
                "leave out images, or download the files instead.",
                name=name,
                size=readable_size(size),
                limit=readable_size(MAX_BYTES[name]),
            ),
            code="snapshot_too_large",
        )


def shares_of(session_id: str) -> Sequence[Share]:
    return _newest_first(Share.task_session_id == session_id)


def live_shares() -> Sequence[Share]:
    """Every share whose gist may still exist, whatever became of its session."""
    return _newest_first(Share.gone_at.is_(None))


def _newest_first(condition: sa.ColumnElement[bool]) -> Sequence[Share]:
    return db.session.scalars(sa.select(Share).where(condition).order_by(Share.created_at.desc())).all()


def revoke(share_id: str) -> Share:
    with logged("share.revoke", share=share_id):
        share = _get_share(share_id)
        _require_known(share.backend)
        gone = share.gone_at is not None or _delete_gist(share)
        with transaction():
            share = _get_share(share_id)
            share.revoked_at = share.revoked_at or now()
            share.gone_at = share.gone_at or (now() if gone else None)
            _announce(share)
    return share


def _get_share(share_id: str) -> Share:
    share = db.session.get(Share, share_id)
    if share is None:
        raise NotFound(_("There is no such share. `kandev share list` shows them all."))
    return share


def _delete_gist(share: Share) -> bool:
    """Whether it is known to be gone."""
    credential = credentials.find()
    if credential is None:
        log.warning("event=gist.delete share=%s outcome=no_credential gist=may_still_exist", share.id)
        return False
    with _github_failing_as("gist_revoke_failed"):
        if not github.delete_gist(credential.token, share.external_id):
            log.info("event=gist.delete share=%s outcome=already_gone upstream=404", share.id)
    return True


@contextmanager
def _github_failing_as(code: str) -> Iterator[None]:
    try:
        yield
    except github.GitHubError as error:
        raise github.GitHubError(str(error), code=code) from None


def _announce(share: Share) -> None:
    """The task may be gone, or go while GitHub is answering; its lock keeps it until the commit."""
    owner = sa.select(Session.task_id).where(Session.id == share.task_session_id).scalar_subquery()
    if task_id := db.session.scalar(sa.select(Task.id).where(Task.id == owner).with_for_update()):
        bump(task_id, Topic.SHARES)
