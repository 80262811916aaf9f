import json

import pytest
from click.testing import CliRunner

from kandev.cli import main
from tests.shares.conversations import dry_run, texts, token
from tests.support.client import ok


@pytest.fixture
def share(environment):
    """Runs `kandev share` in this process, which spares each call the imports."""
    return lambda *arguments, **options: CliRunner(env=environment).invoke(
        main, ["share", *arguments], **options
    )


def test_another_process_exports_the_bytes_that_the_server_previewed(kandev, session, github, tmp_path):
    github.log_out()
    ok(session.send("Hello"))
    preview = dry_run(session)
    result = kandev.command("share", "export", session.id, "--out", tmp_path / "new/out")
    assert result.stdout.split() == [
        f"{tmp_path}/new/out/{name}" for name in ("snapshot.json", "share.html", "README.md")
    ]
    assert (tmp_path / "new/out/snapshot.json").read_bytes() == preview.content


def test_publish_shows_the_summary_asks_and_can_be_listed_and_revoked(share, task, session, github):
    ok(session.send(f"Use {token('ghp_')} for Acme", attachment_ids=[image := task.upload()]))
    ok(session.send("Private"))
    for answer in ("n\n", ""):
        declined = share("publish", session.id, input=answer)
        assert (declined.exit_code, github.gists) == (1, {})
    for words in ("GitHub classic tokens: 1 (#1)", f"--include {image}", "@octocat", "--yes"):
        assert words in declined.stderr

    link = share("publish", session.id, "--redact", "acme", "--omit", "2", "--yes").stdout.strip()
    assert texts(github.snapshot()) == ["Use [redacted] for [redacted]"]
    [listed] = json.loads(share("list", "--json").stdout)["shares"]
    assert listed["url"] == link
    assert link in share("list").stdout
    assert share("revoke", listed["id"]).exit_code == 0
    assert (github.gists, share("list").stdout) == ({}, "")


def test_publish_uploads_what_it_summarised_before_it_asked(share, session, github, monkeypatch):
    ok(session.send("First"))
    monkeypatch.setattr("click.confirm", lambda *_question, **_options: ok(session.send("Second")))
    assert share("publish", session.id).exit_code == 0
    assert texts(github.snapshot()) == ["First"]


def test_a_revoke_without_a_credential_says_where_to_delete_the_gist(share, session, github):
    published = ok(session.request("POST", "/shares"))
    github.log_out()
    assert f"https://gist.github.com/{next(iter(github.gists))}" in share("revoke", published["id"]).stderr
    assert "may still exist" in share("list").stdout


def test_failures_name_their_cause(share, session, github, workspace):
    github.log_out()
    (workspace / "README.md").write_text("Mine")
    for arguments, cause in [
        (["export", "nothing", "--out", "out"], "no session “nothing”"),
        (["export", session.id, "--out", str(workspace)], "README.md of its own"),
        (["export", session.id, "--out", str(workspace / "README.md/in")], "Cannot write"),
        (["publish", session.id, "--yes"], "no GitHub token"),
        (["revoke", "nothing"], "no such share"),
    ]:
        result = share(*arguments)
        assert result.exit_code == 1
        assert cause in result.stderr.splitlines()[-1]
    assert (workspace / "README.md").read_text() == "Mine"
