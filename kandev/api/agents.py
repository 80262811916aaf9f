from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev.agents.presets import agents, default_agent

blueprint = Blueprint("agents", __name__, url_prefix="/agents")


@blueprint.get("")
def index() -> ResponseReturnValue:
    return {"agents": [agent.public() for agent in agents().values()], "default": default_agent().id}
