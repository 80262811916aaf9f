"""What every command shares: the app, one-line errors and output."""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from kandev.core.errors import KandevError
from kandev.core.faults import described, explained

if TYPE_CHECKING:
    from flask import Flask

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        with explained():
            yield
    except KandevError as error:
        raise click.ClickException(harmless(described(error))) from error
    except (PermissionError, IsADirectoryError, NotADirectoryError, FileNotFoundError) as error:
        raise click.ClickException(harmless(f"{error.strerror}: {error.filename}")) from error


@contextmanager
def app_context(factory: Callable[[], "Flask"] | None = None) -> Iterator["Flask"]:
    """By default, of an app without pages."""
    from kandev.core.app import create_core_app
    from kandev.core.database import db

    with plain_errors():
        app = (factory or create_core_app)()
        resume_collection()
        with app.app_context():
            try:
                yield app
            finally:
                # SQLite folds its log into the file when the last connection closes.
                db.session.close()
                db.engine.dispose()


@contextmanager
def opened_app(factory: Callable[[], "Flask"] | None = None) -> Iterator["Flask"]:
    """The app's context, with the database migrated."""
    from kandev.core.migrations import migrate

    with app_context(factory) as app:
        migrate()
        yield app


def resume_collection() -> None:
    """Frozen, the imported modules are not searched for garbage, now or at the exit."""
    gc.freeze()
    gc.enable()


def echo_json(value: object) -> None:
    import msgspec

    # JSON allows these as they are, but some terminals obey them.
    text = msgspec.json.encode(value).decode()
    click.echo(re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text).encode())


def harmless(text: str) -> str:
    """Text from pages and agents must not drive the terminal."""
    return re.sub(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", "\ufffd", text)
