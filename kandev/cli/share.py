from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kandev.cli.running import echo_json, harmless, json_option, opened_app

if TYPE_CHECKING:
    from kandev.shares.kept import Preview

_PLACES_LISTED = 8


@click.group()
def share() -> None:
    """Export, publish and revoke redacted snapshots of conversations."""


def choice_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--short-output", is_flag=True, help="Keep only the start of each tool's output."),
        click.option(
            "--include", metavar="KEY", multiple=True, help="Put in a capture that the summary lists."
        ),
        click.option("--omit", metavar="N", type=int, multiple=True, help="Leave out message #N."),
        click.option("--redact", "phrases", metavar="PHRASE", multiple=True, help="Redact this too."),
    ):
        command = option(command)
    return command


@share.command()
@click.argument("source")
@click.option("--out", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@choice_options
def export(source: str, out: Path, **choices: Any) -> None:
    """Write snapshot.json, share.html and README.md of the session SOURCE."""
    from kandev.shares import files

    with opened_app():
        _task_id, preview = _previewed(source, choices)
        written = files.write(files.render(bytes(preview.document)), out)
    for path in written:
        click.echo(path)


@share.command()
@click.argument("source")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@choice_options
def publish(source: str, yes: bool, **choices: Any) -> None:
    """Publish the session SOURCE as a secret gist, and print its link."""
    from kandev.shares import credentials, publishing

    with opened_app():
        token = credentials.require().token
        task_id, preview = _previewed(source, choices)
        if not yes:
            _ask(token)
        published = publishing.publish(task_id, source, publishing.NewShare(preview.digest))
    click.echo(published.url)
    click.echo(f"To take it back: kandev share revoke {published.id}", err=True)


def _previewed(session_id: str, choices: dict[str, Any]) -> tuple[str, "Preview"]:
    from msgspec.json import encode

    from kandev.core.schemas import decode
    from kandev.shares import previewing, summary
    from kandev.shares.inputs import Choices

    session = previewing.shareable_session(previewing.task_of(session_id), session_id)
    preview = previewing.preview(session, decode(encode(choices), Choices))
    report = preview.report
    click.echo(f"Messages: {len(report.lines)}. Redactions: {len(report.removals)}.", err=True)
    for group in summary.groups(report):
        listed = summary.places(group.removals, _PLACES_LISTED)
        click.echo(f"  {group.name}: {len(group.removals)} ({listed})", err=True)
    for capture in report.captures:
        state = "Included" if capture.key in preview.choices.include else f"Only with --include {capture.key}"
        click.echo(f"{state}: {summary.capture_name(capture)} (#{capture.line})", err=True)
    return session.task_id, preview


def _ask(token: str) -> None:
    from kandev.shares import github

    question = (
        f"Anyone with the link will be able to read it. Publish as @{harmless(github.login_of(token))}?"
    )
    try:
        click.confirm(question, abort=True, err=True)
    except click.Abort:
        raise click.ClickException("Nothing was published. Answer y, or pass --yes.") from None


@share.command("list")
@json_option
def list_shares(as_json: bool) -> None:
    """List the shares whose gists may still exist."""
    from kandev.shares import publishing

    with opened_app():
        shares = publishing.live_shares()
    if as_json:
        echo_json({"shares": [each.public() for each in shares]})
    elif not shares:
        click.echo("Nothing is shared.", err=True)
    else:
        for each in shares:
            note = "  (revoked, but its gist may still exist)" if each.revoked_at else ""
            click.echo(harmless(f"{each.id}  {each.created_at:%Y-%m-%d}  {each.url}  {each.title}{note}"))


@share.command()
@click.argument("share_id", metavar="ID")
def revoke(share_id: str) -> None:
    """Delete a share's gist."""
    from kandev.shares import publishing

    with opened_app():
        revoked = publishing.revoke(share_id)
    if revoked.gone_at:
        click.echo("Revoked. Caches may serve the page for a few minutes more.", err=True)
    else:
        click.echo(
            f"Marked as revoked, but without a GitHub token the gist stays. Delete it at {revoked.gist_url}",
            err=True,
        )
