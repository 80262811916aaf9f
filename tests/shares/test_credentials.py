import stat

from playwright.sync_api import expect

from tests.shares.conversations import publish, texts
from tests.support.client import ok
from tests.support.github import GITHUB_TOKEN


def test_the_saved_token_comes_first_then_the_variables_then_gh(session, github, home, monkeypatch):
    def only_works(token):
        github.tokens = {token: "gist"}
        ok(session.send(f"Saw {token}"))
        ok(publish(session), 201)
        assert texts(github.snapshot())[-1] == "Saw [redacted]"

    github.gh.write_text('#!/bin/sh\n[ "$*" = "auth token" ] && echo "for-$GH_HOST"\n')
    monkeypatch.setenv("GITHUB_TOKEN", "second-variable")
    (home / "github-token").write_text("from-the-page\n")
    only_works("from-the-page")
    (home / "github-token").unlink()
    only_works(GITHUB_TOKEN)
    github.log_out()
    only_works("second-variable")
    monkeypatch.delenv("GITHUB_TOKEN")
    only_works(f"for-{github.url.removeprefix('http://')}")


def test_a_netrc_does_not_replace_the_token(session, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login other password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    ok(publish(session), 201)


def test_the_settings_page_checks_saves_hides_and_forgets_a_token(kandev, github, home, visit, caplog):
    github.log_out()
    github.tokens["scopeless"] = "repo, user"
    page = visit(kandev, "/settings/github")
    expect(page.get_by_text("Not connected")).to_be_visible()
    field, save = page.get_by_label("Personal access token"), page.get_by_role("button", name="Save token")
    for typed, error in [
        ("wrong", "Bad credentials"),
        ("scopeless", "“gist” scope"),
        ("tö ken", "not a GitHub"),
    ]:
        field.fill(typed)
        save.click()
        expect(page.locator("form .error")).to_contain_text(error)
        expect(field).to_have_value(typed)
    assert not (home / "github-token").exists()

    field.fill(f" {GITHUB_TOKEN} ")
    save.click()
    expect(page.get_by_text("Connected as @octocat")).to_be_visible()
    assert stat.S_IMODE((home / "github-token").stat().st_mode) == 0o600
    assert GITHUB_TOKEN not in page.content() + field.input_value() + caplog.text

    page.get_by_role("button", name="Forget token").click()
    expect(page.get_by_text("Not connected")).to_be_visible()
    assert not (home / "github-token").exists()
