"""The part of the app that every command needs: settings, database and change notifications."""

from flask import Flask

from kandev.core import database
from kandev.core.changes import Watchers
from kandev.core.settings import ROOT, Settings


def create_core_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_environment()
    app = Flask("kandev", root_path=str(ROOT), static_folder=None, instance_path=str(settings.home))
    app.config["KANDEV"] = settings
    app.extensions["kandev.watchers"] = Watchers()
    database.connect(app, settings)
    return app
