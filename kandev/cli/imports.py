from pathlib import Path
from typing import TYPE_CHECKING

import click

from kandev.cli.running import echo_json, harmless, json_option, opened_app, plain_errors

if TYPE_CHECKING:
    from kandev.transcripts.recent import Recent
    from kandev.transcripts.transcript import Transcript

# Smaller files are done before anyone wonders.
LONG_WORK_BYTES = 5_000_000


@click.command("import")
@click.argument("file", required=False)
@click.option("--list", "only_list", is_flag=True, help="List this machine's recent conversations.")
@json_option
def import_transcript(file: str | None, only_list: bool, as_json: bool) -> None:
    """Store a transcript of Claude Code, Codex, Gemini CLI or OpenCode as a task.

    Without FILE, choose among this machine's recent conversations.
    """
    if only_list:
        _list_recent(as_json)
        return
    transcript = chosen_transcript(file)
    with opened_app():
        from kandev.transcripts import importing

        imported = importing.store(transcript, local=True)
    if as_json:
        echo_json(imported)
    else:
        click.echo(imported.session_id)
        click.echo(
            f"Messages: {imported.messages}. To share: kandev share publish {imported.session_id}", err=True
        )


def _list_recent(as_json: bool) -> None:
    from kandev.transcripts import recent

    if as_json:
        echo_json({"conversations": recent.conversations()})
    else:
        click.echo(_listing(recent.conversations()))


def chosen_transcript(file: str | None) -> "Transcript":
    from kandev.transcripts import reading

    with plain_errors():
        if file and is_long_work(file):
            click.echo(harmless(f"Reading {file}…"), err=True)
        transcript = _picked() if file is None else reading.read_file(Path(file))
    if transcript.skipped:
        click.echo(f"Skipped records, unknown or cut off: {transcript.skipped}.", err=True)
    return transcript


def is_long_work(file: str) -> bool:
    try:
        return Path(file).stat().st_size > LONG_WORK_BYTES
    except OSError:
        return False


def _picked() -> "Transcript":
    from kandev.transcripts import recent

    conversations = recent.conversations()
    click.echo(_listing(conversations), err=True)
    try:
        number = click.prompt("Which one", type=click.IntRange(1, len(conversations)), err=True)
    except click.Abort:
        raise click.ClickException("Nothing was chosen. Type a number, or name a transcript file.") from None
    return recent.read(conversations[number - 1].id)


def _listing(conversations: list["Recent"]) -> str:
    if not conversations:
        raise click.ClickException(
            "No agent has left a conversation on this machine. Name a transcript file."
        )
    return "\n".join(f"{number:2}  {_row(each)}" for number, each in enumerate(conversations, 1))


def _row(recent: "Recent") -> str:
    changed = f"{recent.changed_at.astimezone():%Y-%m-%d %H:%M}"
    return harmless(f"{changed}  {recent.agent:8}  {recent.title}  {recent.folder}".replace("\n", " "))
