from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from kandev.agents.presets import agents_to_list
from kandev.transcripts import recent

blueprint = Blueprint("imports", __name__, url_prefix="/imports")


@blueprint.get("/recent")
def list_recent() -> ResponseReturnValue:
    agents, _problem = agents_to_list()
    return render_template("imports/_recent.html", conversations=recent.conversations(), agents=agents)
