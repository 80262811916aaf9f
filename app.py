"""The entry point of `flask --app app run` and `flask --app app COMMAND`."""

from kandev.cli import main
from kandev.cli.running import plain_errors
from kandev.server import create_app

with plain_errors():
    app = create_app()
for command in main.commands.values():
    app.cli.add_command(command)
