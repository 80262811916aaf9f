import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kandev.cli.imports import chosen_transcript, is_long_work
from kandev.cli.running import echo_json, harmless, json_option, opened_app, plain_errors

if TYPE_CHECKING:
    from kandev.shares.inputs import Choices
    from kandev.shares.kept import Preview
    from kandev.shares.report import Report
    from kandev.shares.snapshot import Snapshot

_PLACES_LISTED = 8


@click.group()
def share() -> None:
    """Export, publish and revoke redacted snapshots of conversations."""


def choice_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--last", metavar="N", type=click.IntRange(1), help="End with message #N."),
        click.option("--first", metavar="N", type=click.IntRange(1), help="Start with message #N."),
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
@click.argument("source", required=False)
@click.option("--out", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@choice_options
def export(source: str | None, out: Path, **options: Any) -> None:
    """Write snapshot.json, share.html and README.md of SOURCE, a session id or a transcript file.

    Without SOURCE, choose among this machine's recent conversations.
    """
    with plain_errors():
        from kandev.shares import files

        choices = _choices(options)
        if source and _is_session_id(source):
            with _app_with_agents():
                preview = _previewed(source, choices)
            snapshot, report = preview.snapshot(), preview.report
        else:
            snapshot, report = _built_from_file(source, choices)
        _summarise(report, choices)
        _progress(source, "Writing the page…")
        written = files.write(snapshot, out)
    for path in written:
        click.echo(path)


@share.command()
@click.argument("source", required=False)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@choice_options
def publish(source: str | None, yes: bool, **options: Any) -> None:
    """Publish SOURCE, a session id or a transcript file, as a secret gist, and print its link.

    Without SOURCE, choose among this machine's recent conversations. A transcript is imported too.
    """
    from kandev.shares import credentials, files, kept, previewing, publishing
    from kandev.transcripts import importing

    with _app_with_agents():
        token, choices = credentials.require().token, _choices(options)
        transcript = None if source and _is_session_id(source) else chosen_transcript(source)
        _progress(source, "Redacting…")
        if transcript:
            conversation, origin = importing.as_if_stored(transcript), transcript.origin(local=True)
            preview = previewing.without_session(conversation, origin, choices)
        else:
            preview = _previewed(str(source), choices)
        _summarise(preview.report, choices)
        publishing.require_within_limit(files.SNAPSHOT, len(preview.document))
        if not yes:
            _ask(token)
        if transcript:
            preview.session_id = importing.store(transcript, local=True).session_id
            kept.keep(preview, inputs=preview.session_id)
        task_id = previewing.task_of(preview.session_id)
        published = publishing.publish(task_id, preview.session_id, publishing.NewShare(preview.digest))
    click.echo(published.url)
    click.echo(f"To take it back: kandev share revoke {published.id}", err=True)


@contextmanager
def _app_with_agents() -> Iterator[None]:
    from kandev.agents.presets import environments
    from kandev.shares import previewing

    with opened_app() as app:
        previewing.learn_agent_environments(app, environments)
        yield


def _choices(options: dict[str, Any]) -> "Choices":
    from msgspec.json import encode

    from kandev.core.schemas import decode
    from kandev.shares.inputs import Choices

    return decode(encode(options), Choices)


def _is_session_id(source: str) -> bool:
    return bool(re.fullmatch(r"[\w-]{1,128}", source)) and not Path(source).exists()


def _built_from_file(file: str | None, choices: "Choices") -> tuple["Snapshot", "Report"]:
    from kandev.shares.building import build
    from kandev.shares.surroundings import survey

    transcript = chosen_transcript(file)
    _progress(file, f"Redacting {len(transcript.entries)} messages…")
    conversation, surroundings = transcript.conversation(), survey(transcript.origin(local=True))
    # Or every text would stay in memory beside its redacted copy.
    del transcript
    return build(conversation, surroundings, choices)


def _progress(source: str | None, step: str) -> None:
    if source and is_long_work(source):
        click.echo(step, err=True)


def _previewed(session_id: str, choices: "Choices") -> "Preview":
    from kandev.shares import previewing

    return previewing.preview(
        previewing.shareable_session(previewing.task_of(session_id), session_id), choices
    )


def _summarise(report: "Report", choices: "Choices") -> None:
    from kandev.shares import summary

    click.echo(f"Messages: {len(report.lines)}. Redactions: {len(report.removals)}.", err=True)
    for group in summary.groups(report):
        listed = summary.places(group.removals, _PLACES_LISTED)
        click.echo(f"  {group.name}: {len(group.removals)} ({listed})", err=True)
    for capture in report.captures:
        state = "Included" if capture.key in choices.include else f"Only with --include {capture.key}"
        click.echo(f"{state}: {summary.capture_name(capture)} (#{capture.line})", err=True)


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
