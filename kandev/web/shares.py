from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from msgspec.json import encode

from kandev.core.database import new_id
from kandev.core.errors import LimitExceeded
from kandev.core.schemas import decode
from kandev.shares import accounts, credentials, files, page, previewing, publishing, review, summary
from kandev.shares.inputs import Choices
from kandev.shares.kept import Preview

blueprint = Blueprint("shares", __name__)
blueprint.add_app_template_global(publishing.shares_of)
blueprint.add_app_template_global(previewing.is_shareable)

OF_SESSION = "/tasks/<task_id>/sessions/<session_id>/share"
OF_PREVIEW = f"{OF_SESSION}/previews/<digest>"


@blueprint.get("/shares")
def index() -> ResponseReturnValue:
    return render_template("shares/index.html", shares=publishing.live_shares())


@blueprint.get(OF_SESSION)
def new(task_id: str, session_id: str) -> ResponseReturnValue:
    previewing.shareable_session(task_id, session_id)
    if credentials.find() is None:
        return render_template("shares/_no_github.html")
    return "", 204, {"HX-Trigger": "shareable"}


@blueprint.get("/shares/account")
def account() -> ResponseReturnValue:
    """Apart from the preview, which must not wait for GitHub."""
    return render_template("shares/_account.html", account=accounts.connected())


@blueprint.post(f"{OF_SESSION}/previews")
def create_preview(task_id: str, session_id: str) -> ResponseReturnValue:
    preview = previewing.preview(previewing.shareable_session(task_id, session_id), _choices())
    return render_template(
        "shares/_review.html",
        ids={"task_id": task_id, "session_id": session_id},
        preview=preview,
        review=review.of(preview, whole="whole" in request.form),
        summary=summary,
        too_large=_size_warning(len(preview.document)),
        share_id=new_id(),
    )


def _size_warning(size: int) -> LimitExceeded | None:
    try:
        publishing.require_within_limit(files.SNAPSHOT, size)
    except LimitExceeded as error:
        return error
    return None


@blueprint.get(f"{OF_PREVIEW}/share.html")
def show_page(**ids: str) -> ResponseReturnValue:
    return files.content(_kept(**ids).snapshot(), files.PAGE), {"Content-Security-Policy": page.policy()}


@blueprint.get(f"{OF_PREVIEW}/snapshot.json")
def show_snapshot(**ids: str) -> ResponseReturnValue:
    return Response(bytes(_kept(**ids).document), mimetype="application/json")


@blueprint.get(f"{OF_PREVIEW}/kandev-share.zip")
def download(**ids: str) -> ResponseReturnValue:
    return Response(files.zipped(files.render(bytes(_kept(**ids).document))), mimetype="application/zip")


def _kept(task_id: str, session_id: str, digest: str) -> Preview:
    return previewing.earlier_preview(previewing.shareable_session(task_id, session_id), digest)


@blueprint.post(OF_SESSION)
def create(task_id: str, session_id: str) -> ResponseReturnValue:
    form = {
        "digest": request.form.get("digest", ""),
        "id": request.form.get("share_id"),
        "choices": _choices(),
    }
    share = publishing.publish(task_id, session_id, decode(encode(form), publishing.NewShare))
    return render_template("shares/_published.html", shares=publishing.shares_of(share.task_session_id))


def _choices() -> Choices:
    form = request.form
    choices = {
        "phrases": [line.strip() for line in form.get("phrases", "").splitlines() if line.strip()],
        "omit": form.getlist("omit"),
        "include": form.getlist("include"),
        "short_output": "short_output" in form,
        "first": form.get("first") or None,
        "last": form.get("last") or None,
    }
    return decode(encode(choices), Choices, strict=False)
