import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from kandev.cli.running import opened_app, plain_errors

Command = TypeVar("Command", bound=Callable[..., None])


def address_options(command: Command) -> Command:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
    port = click.option(
        "--port", default=7420, show_default=True, type=click.IntRange(0, 65535), help="The port."
    )
    return host(port(command))


def server_options(command: Command) -> Command:
    no_open = click.option("--no-open", is_flag=True, help="Print the login link without opening a browser.")
    return address_options(no_open(command))


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False))
@server_options
def serve(folder: str | None, host: str, port: int, no_open: bool) -> None:
    """Start the workbench. DIR is offered as the folder of a new task."""
    _serve(host, port, no_open, folder, landing=lambda: "/?")


@click.command()
@server_options
def demo(host: str, port: int, no_open: bool) -> None:
    """Start the workbench on a copy of a small sample site."""
    from kandev.demo import create_demo_task

    _serve(host, port, no_open, None, landing=lambda: "/tasks/{}?preview={}&".format(*create_demo_task()))


def _serve(host: str, port: int, no_open: bool, folder: str | None, landing: Callable[[], str]) -> None:
    from kandev.core import logins
    from kandev.hosting import Server
    from kandev.server import create_app

    with opened_app(create_app) as app:
        app.config["OFFERED_FOLDER"] = str(Path(folder).resolve()) if folder else ""
        server = Server(app, host, port)
        # Before the fork, where a full disk is still a plain message.
        printed, opened = logins.new_link_code(), None if no_open else logins.new_link_code()

        def announce() -> None:
            with app.app_context():
                page = server.url + _reached(landing)
                click.echo(f"Kandev is running at {server.url}. This link logs you in, once:", err=True)
                click.echo(f"{page}token={printed}")
                if opened:
                    _open_browser(f"{page}token={opened}")

        server.serve(announce)


def _reached(landing: Callable[[], str]) -> str:
    """The server is up by now, and of use without that page."""
    try:
        with plain_errors():
            return landing()
    except click.ClickException as error:
        error.show()
        return "/?"


def _open_browser(url: str) -> None:
    import subprocess

    # In a process of its own: a text browser must not take over this terminal, nor any block the server.
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-c", "import sys, webbrowser; webbrowser.open(sys.stdin.read())"]
    opener = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
    assert opener.stdin
    with opener.stdin:
        opener.stdin.write(url.encode())
