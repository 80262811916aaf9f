"""The commands of `kandev` and of `flask --app app`. They import the app only when they run."""

import gc

import click

from kandev import __version__
from kandev.cli import feedback, imports, inbox, serve, share, upkeep
from kandev.cli.running import resume_collection


@click.group(invoke_without_command=True)
@click.version_option(__version__, prog_name="kandev")
@click.pass_context
def main(context: click.Context) -> None:
    """Point at what is wrong in your web app and send it to a coding agent.

    With no command, this is `kandev serve .`
    """
    # Imports make many objects and no garbage. Looking for it takes a third of a command's time.
    gc.disable()
    context.call_on_close(resume_collection)
    if context.invoked_subcommand is None:
        context.invoke(serve.serve, folder=".")


for command in (
    serve.serve,
    serve.demo,
    feedback.feedback,
    imports.import_transcript,
    inbox.inbox,
    inbox.mcp,
    share.share,
    upkeep.backup,
    upkeep.doctor,
    upkeep.restore,
    upkeep.sweep,
    upkeep.token,
):
    main.add_command(command)
