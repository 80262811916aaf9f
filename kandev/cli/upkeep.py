import click

from kandev.cli.running import opened_app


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
