"""Pages and their htmx fragments. What changes data, the pages ask of the API."""

from flask import Flask
from flask_compress import Compress

from kandev.web import (
    assets,
    comments,
    errors,
    guard,
    imports,
    language,
    login,
    phone,
    previews,
    review,
    settings,
    shares,
    tasks,
    templating,
    workbench,
)


def install(app: Flask) -> None:
    app.config.update(COMPRESS_MIMETYPES=["text/html", "text/css", "text/javascript", "image/svg+xml"])
    Compress(app)
    for part in (language, guard, errors, assets, templating):
        part.install(app)
    for feature in (comments, imports, login, phone, previews, review, settings, shares, tasks, workbench):
        app.register_blueprint(feature.blueprint)
