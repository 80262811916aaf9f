from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev.agents.presets import agents, default_agent
from kandev.api import answers
from kandev.api.operations import operation

blueprint = Blueprint("agents", __name__, url_prefix="/agents")


@blueprint.get("")
@operation("List the agents", {200: answers.Agents})
def index() -> ResponseReturnValue:
    return {"agents": [agent.public() for agent in agents().values()], "default": default_agent().id}
