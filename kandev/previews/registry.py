"""Opens, lists and closes a task's previews."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from msgspec import Meta

from kandev.core.access import host_name
from kandev.core.changes import Topic, bump
from kandev.core.database import db, now
from kandev.core.errors import Invalid, KandevError, NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import Schema
from kandev.previews import addresses
from kandev.previews.addresses import Address
from kandev.previews.models import Kind, Preview
from kandev.previews.ports import bindings
from kandev.tasks import changing, get_task

MAX_PREVIEWS = 50

Text = Annotated[str, Meta(min_length=1, max_length=4096)]


class NewPreview(Schema):
    url: Text | None = None
    path: Text | None = None
    # As a person types it: either of the above, or a site on another machine.
    address: Text | None = None


def open_preview(task_id: str, new: NewPreview) -> Preview:
    """Returns once the preview is listening. A page that is already open keeps its id."""
    address = _address(Path(get_task(task_id).workspace_path), new)
    preview = _record(task_id, address)
    if preview.kind != Kind.REMOTE:
        try:
            bindings().bind(preview.site)
        except KandevError:
            close_preview(task_id, preview.id)
            raise
    return preview


def _address(folder: Path, new: NewPreview) -> Address:
    if [new.url, new.path, new.address].count(None) != 2:
        raise Invalid(_("Give exactly one of url, path and address."))
    if new.path:
        return addresses.from_path(folder, new.path)
    if new.address:
        return addresses.from_typed(folder, new.address)
    address = addresses.from_url(str(new.url))
    if address.kind == Kind.REMOTE:
        raise Invalid(_("The proxy reaches only this machine. Give a localhost, 127.0.0.1 or [::1] address."))
    return address


def _record(task_id: str, address: Address) -> Preview:
    with changing(task_id) as task:
        same = sa.select(Preview).filter_by(task_id=task_id, **vars(address))
        preview = db.session.scalar(same) or Preview(task=task, **vars(address))
        preview.opened_at = now()
        db.session.add(preview)
        for oldest in previews_of(task_id)[MAX_PREVIEWS:]:
            db.session.delete(oldest)
        bump(task_id, Topic.PREVIEWS)
    return preview


def previews_of(task_id: str) -> Sequence[Preview]:
    """The most recently opened first."""
    return db.session.scalars(
        sa.select(Preview).filter_by(task_id=task_id).order_by(Preview.opened_at.desc())
    ).all()


def close_preview(task_id: str, preview_id: str) -> None:
    with changing(task_id):
        preview = db.session.scalar(sa.select(Preview).filter_by(task_id=task_id, id=preview_id))
        if preview is None:
            raise NotFound(_("There is no such preview. It may have been closed."))
        db.session.delete(preview)
        bump(task_id, Topic.PREVIEWS)


def public(preview: Preview, root_url: str) -> dict[str, object]:
    """`url` has the scheme and host name by which the caller reached Kandev, so that the login goes along."""
    about = {name: getattr(preview, name) for name in ("id", "kind", "label", "address", "opened_at")}
    return about | {"url": _url(preview, root_url)}


def _url(preview: Preview, root_url: str) -> str | None:
    if preview.kind == Kind.REMOTE:
        return preview.target + preview.route
    # Just after a start, the runtime may not have come to it yet.
    with suppress(KandevError):
        bindings().bind(preview.site)
    port = bindings().port(preview.site)
    return f"{host_name(root_url.rstrip('/'))}:{port}{preview.route}" if port else None
