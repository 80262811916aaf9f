"""The entry point of `flask --app app run` and `flask --app app COMMAND`."""

from kandev.cli import main
from kandev.server import create_app

app = create_app()
for command in main.commands.values():
    app.cli.add_command(command)
