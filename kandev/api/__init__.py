"""/api/v1. Each route parses, calls one feature function and answers."""

from flask import Blueprint

from kandev.api import (
    agents,
    attachments,
    comments,
    imports,
    messages,
    openapi,
    plans,
    previews,
    review,
    sessions,
    shares,
    tasks,
)

blueprint = Blueprint("api", __name__, url_prefix=openapi.PREFIX)
for feature in (
    agents,
    attachments,
    comments,
    imports,
    messages,
    openapi,
    plans,
    previews,
    review,
    sessions,
    shares,
    tasks,
):
    blueprint.register_blueprint(feature.blueprint)
