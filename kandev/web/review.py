from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from kandev.core.errors import Conflict, LimitExceeded, NotFound
from kandev.core.requests import body, fields
from kandev.feedback.markers import Page
from kandev.review import comparing, items, listing, sightings, turns
from kandev.tasks import get_task

blueprint = Blueprint("review", __name__, url_prefix="/tasks/<task_id>")
blueprint.add_app_template_global(items.tally, "review_tally")
blueprint.add_app_template_global(items.rounds, "review_rounds")
blueprint.add_app_template_global(turns.unfinished, "unfinished_turns")
blueprint.add_app_template_global(turns.last_turn)
blueprint.add_app_template_global(listing.last_count, "changed_file_count")


@blueprint.get("/changes")
def changes(task_id: str) -> ResponseReturnValue:
    task, scope = get_task(task_id), fields(listing.Scope)
    found, problem = None, None
    try:
        found = listing.changed_files(task_id, scope)
    except (Conflict, LimitExceeded, NotFound) as error:
        # In place of the list, which would otherwise stay and mislead.
        problem = error
    return render_template(
        "review/_files.html",
        task=task,
        scope=scope,
        turns=turns.turns_of(task_id),
        listing=found,
        problem=problem,
    )


@blueprint.get("/changes/diff")
def diff(task_id: str) -> ResponseReturnValue:
    versions = fields(listing.Versions)
    return render_template(
        "review/_patch.html", patch=listing.patch_of(task_id, versions), path=versions.path
    )


@blueprint.get("/review")
def index(task_id: str) -> ResponseReturnValue:
    shown = items.under_review(get_task(task_id).id)
    return render_template("review/_items.html", task_id=task_id, items=shown, comparing=comparing)


# A POST, because the page's route may hold credentials, which do not belong in an address.
@blueprint.post("/review/anchors")
def anchors(task_id: str) -> ResponseReturnValue:
    return {"anchors": sightings.anchors_on(task_id, body(Page))}
