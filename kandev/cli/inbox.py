import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kandev.cli.running import echo_json, harmless, json_option, opened_app
from kandev.core.faults import StorageFault

if TYPE_CHECKING:
    from flask import Flask

    from kandev.handoff.inbox import Waiting


@click.command()
@click.option("--task", "task_id", metavar="ID", help="By default, the tasks whose folder holds this one.")
@click.option("--wait", is_flag=True, help="Wait until there is a message.")
@json_option
def inbox(task_id: str | None, wait: bool, as_json: bool) -> None:
    """Take the messages that were sent to hand-off sessions."""
    from kandev.core.changes import POLL_SECONDS
    from kandev.core.database import db
    from kandev.handoff.inbox import taking, tasks_to_serve

    with _opened_for_turns():
        while True:
            messages = []
            try:
                with taking(tasks_to_serve(task_id, Path.cwd())) as messages:
                    if messages or not wait:
                        _print(messages, as_json)
                        return
            except StorageFault:
                # Waiting outlasts a restart of the database, but must not print a message twice.
                if messages or not wait:
                    raise
                db.session.close()
            time.sleep(POLL_SECONDS)


@click.command()
def mcp() -> None:
    """Serve the inbox over MCP on standard input and output."""
    from kandev.handoff.mcp_server import serve

    with _opened_for_turns() as app:
        serve(app)


def _opened_for_turns() -> AbstractContextManager["Flask"]:
    # Its import connects the signals that take a checkpoint around each turn.
    import kandev.review.turns  # noqa: F401

    return opened_app()


def _print(messages: list["Waiting"], as_json: bool) -> None:
    if as_json:
        echo_json({"messages": [message.public() for message in messages]})
    elif messages:
        click.echo(harmless("\n\n---\n\n".join(message.text for message in messages)))
    else:
        click.echo("No message is waiting. Add --wait to wait for one.", err=True)
