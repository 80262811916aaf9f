import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kandev.cli.running import app_context, echo_json, harmless, json_option, opened_app
from kandev.cli.serve import address_options

if TYPE_CHECKING:
    from kandev.upkeep.doctor import Finding
    from kandev.upkeep.inventory import Inventory

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it is an earlier backup.")
def backup(file: Path, force: bool) -> None:
    """Save the database, attachments and checkpoints in a zip file. The server may be running.

    If FILE is a folder, the backup gets a dated name in it.
    """
    from kandev.core.home import dated_path
    from kandev.upkeep.archive import is_backup
    from kandev.upkeep.backup import back_up

    file = file.expanduser().resolve()
    if file.is_dir():
        file = dated_path(file, "kandev", ".zip")
    elif not file.parent.is_dir():
        raise click.ClickException(harmless(f"There is no folder {file.parent}. Make it first."))
    elif file.exists() and not is_backup(file):
        raise click.ClickException(harmless(f"{file} exists and is not a backup. Choose another name."))
    elif file.exists() and not force:
        raise click.ClickException(harmless(f"{file} exists. Choose another name, or pass --force."))
    with app_context():
        saved = back_up(file)
    click.echo(file)
    _summarise("Saved", saved.inventory, saved.missing)
    click.echo("Not in a backup: tokens, config.toml, and your project folders and worktrees.", err=True)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def restore(file: Path) -> None:
    """Replace the data with a backup's, after saving what is there."""
    from kandev.core.settings import settings
    from kandev.upkeep import restore

    with app_context():
        restored = restore.restore(file.expanduser().resolve(), _tell_of_set_aside)
        _summarise("Restored", restored.inventory, restored.inventory.lacking_in(settings().home))
    if restored.earlier:
        click.echo(f"To undo this: kandev restore {shlex.quote(str(restored.earlier))}", err=True)


def _tell_of_set_aside(folder: Path) -> None:
    click.echo(f"The earlier database could not be read. It is now in {folder}", err=True)


def _summarise(done: str, inventory: "Inventory", missing: Collection[str]) -> None:
    whole = len(inventory.attachments) - len(missing)
    click.echo(f"{done}. Tasks: {len(inventory.stores)}. Attachments: {whole}.", err=True)
    if missing:
        click.echo(f"Attachments whose file is lost: {len(missing)}. See kandev doctor.", err=True)


@click.command()
@address_options
@json_option
def doctor(host: str, port: int, as_json: bool) -> None:
    """Check the database, attachments, agents, ports and GitHub token, and say how to mend each."""
    findings = []
    for finding in _examined(host, port):
        findings.append(finding)
        if not as_json:
            status = click.style(f"{finding.status:5}", fg=_COLOURS[finding.status])
            click.echo(f"{status}  {finding.check:11}  {harmless(finding.message)}")
    faults = dict.fromkeys(finding.check for finding in findings if finding.status == "fault")
    if as_json:
        echo_json({"ok": not faults, "checks": findings})
    if faults:
        raise click.ClickException(f"To mend: {', '.join(faults)}.")


def _examined(host: str, port: int) -> Iterator["Finding"]:
    from kandev.upkeep.doctor import Finding, Status, examine

    try:
        with app_context():
            yield from examine(host, port)
    except click.ClickException as error:
        yield Finding("settings", Status.FAULT, error.message)


@click.command()
def sweep() -> None:
    """Remove uploads that nothing has claimed for 24 hours. The server does this too."""
    from kandev.attachments import cleanup

    with opened_app():
        click.echo(f"Attachments removed: {cleanup.sweep()}")


@click.command()
@click.option("--rotate", is_flag=True, help="Make a new token first, which logs every browser out.")
def token(rotate: bool) -> None:
    """Print the token that logs a browser in and authorises the API."""
    from kandev.core import logins

    with opened_app():
        if rotate:
            logins.rotate_token()
        click.echo(logins.token())
