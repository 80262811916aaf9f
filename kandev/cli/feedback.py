import click

from kandev.cli.running import echo_json, harmless, json_option, opened_app


@click.group()
def feedback() -> None:
    """Pending preview feedback."""


@feedback.command("list")
@click.argument("task_id", metavar="TASK")
@json_option
def list_feedback(task_id: str, as_json: bool) -> None:
    """List the feedback that a task has not sent yet."""
    from kandev.feedback.collection import preview_feedback
    from kandev.feedback.locations import whole_route

    with opened_app():
        snapshot = preview_feedback.snapshot(task_id)
    if as_json:
        echo_json(snapshot)
    elif not snapshot.items:
        click.echo("This task has no pending feedback.", err=True)
    else:
        for number, item in enumerate(snapshot.items, 1):
            page = whole_route(item["page_route"], item["page_hash_route"])
            click.echo(harmless(" ".join(f"{number}. {item['kind']} on {page}: {item['comment']}".split())))
