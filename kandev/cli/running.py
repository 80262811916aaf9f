"""What every command shares: the app, one-line errors and output."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from kandev.core.errors import KandevError

if TYPE_CHECKING:
    from flask import Flask

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except KandevError as error:
        raise click.ClickException(harmless(str(error))) from error


@contextmanager
def opened_app() -> Iterator["Flask"]:
    """The app's context, with the database migrated."""
    from kandev.core.migrations import migrate
    from kandev.server import create_app

    with plain_errors():
        app = create_app()
        with app.app_context():
            migrate()
            yield app


def echo_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(value))


def harmless(text: str) -> str:
    """Text from pages and agents must not drive the terminal."""
    return re.sub(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", "\ufffd", text)
