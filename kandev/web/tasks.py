from flask import Blueprint, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kandev import lifecycle, overview, worktrees
from kandev.agents.presets import agents_to_list, default_agent, get_agent, start_session
from kandev.core.requests import fields
from kandev.core.schemas import fingerprint
from kandev.tasks import get_task

blueprint = Blueprint("tasks", __name__)


class NewTaskForm(lifecycle.NewTask):
    agent: str = ""


@blueprint.get("/")
def index() -> ResponseReturnValue:
    summaries = overview.summaries()
    agents, problem = agents_to_list()
    newest = next((summary.task for summary in summaries if not summary.task.is_imported), None)
    folder = current_app.config.get("OFFERED_FOLDER") or (
        newest and (newest.repository_path or newest.workspace_path)
    )
    form = {"folder": folder or "", "agents": agents, "chosen": default_agent(), "problem": problem}
    return render_template("tasks/index.html", summaries=summaries, **form)


@blueprint.get("/tasks")
def search() -> ResponseReturnValue:
    words = request.args.get("search", "")
    return render_template(
        "tasks/_list.html", summaries=overview.summaries(words), searched=bool(words.strip())
    )


@blueprint.post("/tasks")
def create() -> ResponseReturnValue:
    form = fields(NewTaskForm)
    agent = get_agent(form.agent)
    task = lifecycle.create_task(form)
    start_session(task.id, agent.id)
    return "", 204, {"HX-Redirect": url_for("workbench.show", task_id=task.id)}


@blueprint.get("/tasks/<task_id>/options")
def options(task_id: str) -> ResponseReturnValue:
    task = get_task(task_id)
    unsaved = worktrees.unsaved_work(task)
    loss = {"warning": worktrees.warning(unsaved), "discard": fingerprint(unsaved)} if unsaved else {}
    return render_template("tasks/_options.html", task=task, unsaved=unsaved, **loss)
