from flask import Blueprint, current_app, render_template, url_for
from flask.typing import ResponseReturnValue

from kandev.agents.presets import agents_to_list, default_agent, get_agent, start_session
from kandev.core.requests import fields
from kandev.tasks import NewTask, all_tasks, create_task

blueprint = Blueprint("tasks", __name__)


class NewTaskForm(NewTask):
    agent: str = ""


@blueprint.get("/")
def index() -> ResponseReturnValue:
    tasks = all_tasks()
    folder = current_app.config.get("OFFERED_FOLDER") or (tasks[0].workspace_path if tasks else "")
    agents, problem = agents_to_list()
    return render_template(
        "home.html", tasks=tasks, folder=folder, agents=agents, problem=problem, chosen=default_agent()
    )


@blueprint.post("/tasks")
def create() -> ResponseReturnValue:
    form = fields(NewTaskForm)
    agent = get_agent(form.agent)
    task = create_task(form)
    start_session(task.id, agent.id)
    return "", 204, {"HX-Redirect": url_for("workbench.show", task_id=task.id)}
