"""Runs a command in this process, which spares a test the second that a start takes."""

from click.testing import CliRunner

from kandev.cli import main


def run(environment, *arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


def succeeds(environment, *arguments):
    result = run(environment, *arguments)
    assert result.exit_code == 0, result.output
    return result


def complaint(environment, *arguments):
    """The one line of a command that fails."""
    result = run(environment, *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
    return result.stderr
