import logging
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
import sqlalchemy as sa

from kandev.core.database import db, transaction
from kandev.core.errors import Unavailable
from kandev.core.schemas import MIB
from kandev.core.settings import Settings
from kandev.shares import github as client
from kandev.shares import publishing
from kandev.shares.models import Share
from tests.shares.conversations import dry_run, publish, said, shares, store, texts, token
from tests.support.client import eventually, ok, refusal
from tests.support.github import GITHUB_TOKEN


@pytest.fixture
def share(session):
    ok(session.send("Hello"))
    return ok(publish(session), 201)


def revoke(kandev, share):
    return kandev.request("DELETE", f"/shares/{share['id']}")


def all_shares(kandev):
    return ok(kandev.request("GET", "/shares"))["shares"]


def test_publishing_makes_a_secret_gist_of_three_files_and_a_row(session, share, github):
    [(gist_id, gist)] = github.gists.items()
    assert (gist["public"], sorted(gist["files"])) == (False, ["README.md", "share.html", "snapshot.json"])
    assert share["url"] == f"https://gist.githack.com/octocat/{gist_id}/raw/share.html"
    assert share["snapshot_size_bytes"] == len(github.files()["snapshot.json"].encode())
    assert shares(session) == [share]
    assert "Hello" in requests.get(github.page_url(share["url"])).text


def test_the_description_and_the_listed_title_are_redacted(kandev, github):
    share = ok(publish(kandev.new_task(f"Rotate {token('ghp_')}").new_session()))
    assert (
        [gist["description"] for gist in github.gists.values()] == [share["title"]] == ["Rotate [redacted]"]
    )


def test_two_calls_make_two_gists_unless_they_carry_one_id(task, session, github):
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(lambda _: ok(publish(session))["id"], range(2)))) == 2
        assert set(pool.map(lambda _: ok(publish(session, id="once"))["id"], range(3))) == {"once"}
    assert len(github.gists) == 3
    assert refusal(publish(task.new_session(), id="once")) == (409, "conflict")


def test_without_a_credential_the_answer_names_the_settings_page(kandev, session, github):
    github.log_out()
    response = publish(session)
    assert refusal(response) == (412, "github_credential_missing")
    assert kandev.page(response.json()["details"]["settings_url"]).ok


@pytest.mark.parametrize(
    ("text", "count", "file"), [("word ", 2 * MIB + 1, "snapshot.json"), ("<<<<<", MIB // 2, "share.html")]
)
def test_a_file_past_its_limit_is_not_uploaded(app, session, github, text, count, file):
    store(app, session, said(f"```\n{text * count}"))
    response = publish(session)
    assert refusal(response) == (413, "snapshot_too_large")
    assert file in response.json()["error"]
    assert github.requests == []


@pytest.mark.parametrize(
    ("status", "message", "headers", "remedy"),
    [
        (503, "Service Unavailable", {}, "Try again in a moment"),
        (401, "Bad credentials", {}, "Save a new one"),
        (404, "Not Found", {}, "“gist” scope"),
        (403, "Resource not accessible by personal access token", {}, "Gists, read and write"),
        (403, "You have exceeded a secondary rate limit", {}, "try again in 1 min"),
        (429, "Too Many Requests", {"retry-after": "150"}, "try again in 3 min"),
        (422, "Validation Failed", {}, "Leave out"),
    ],
)
def test_a_refusal_says_what_to_do_and_leaves_nothing_behind(
    session, github, status, message, headers, remedy
):
    github.fails("POST", status, message, headers)
    response = publish(session, id="retried")
    assert refusal(response) == (502, "gist_upload_failed")
    assert message in response.json()["error"]
    assert remedy in response.json()["error"]
    assert (shares(session), github.count("POST")) == ([], 1)
    ok(publish(session, id="retried"), 201)


def test_an_exhausted_rate_limit_says_when_it_resets(session, github):
    reset = str(int(time.time()) + 20 * 60)
    github.fails("POST", 403, "Forbidden", {"x-ratelimit-remaining": "0", "x-ratelimit-reset": reset})
    assert "20 min" in publish(session).json()["error"]


def test_a_create_that_times_out_is_not_retried_and_says_so(session, github, monkeypatch):
    monkeypatch.setattr(client, "ANSWER_SECONDS", 0.2)
    github.answering.clear()
    response = publish(session)
    assert refusal(response) == (502, "gist_upload_failed")
    assert "may have been created" in response.json()["error"]
    assert (eventually(lambda: github.count("POST")), shares(session)) == (1, [])


def test_while_an_upload_hangs_the_rest_keeps_working(session, github):
    github.answering.clear()
    with ThreadPoolExecutor() as pool:
        uploads = [pool.submit(publish, session, id=name) for name in ("first", "second")]
        eventually(lambda: len(github.gists) == 2)
        ok(session.send("Meanwhile"))
        assert texts(ok(dry_run(session)))[-1] == "Meanwhile"
        github.answering.set()
    assert [upload.result().status_code for upload in uploads] == [201, 201]


@pytest.mark.parametrize(
    ("deletes", "words"), [(True, "deleted again"), (False, "Delete it at https://gist")]
)
def test_a_gist_that_cannot_be_recorded_is_not_left_behind_silently(
    session, github, monkeypatch, deletes, words
):
    def fail(_share):
        raise Unavailable("The disk is full.")

    monkeypatch.setattr(publishing, "_announce", fail)
    if not deletes:
        github.fails("DELETE", 503)
    response = publish(session)
    assert (refusal(response), shares(session)) == ((503, "unavailable"), [])
    assert (words in response.json()["error"], github.gists == {}) == (True, deletes)


def test_an_unreachable_github_is_safe_to_retry(app, session, environment):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        app.config["KANDEV"] = Settings.from_environment(environment | {"KANDEV_GITHUB_API_URL": url})
        response = publish(session)
    assert refusal(response) == (502, "gist_upload_failed")
    assert response.json()["error"].startswith("Cannot reach GitHub")


def test_an_answer_that_quotes_the_token_is_shown_without_it(session, github):
    github.fails("POST", 500, f"Cannot parse Bearer {GITHUB_TOKEN}")
    assert "Cannot parse Bearer …" in publish(session).json()["error"]


def test_a_task_deleted_during_the_upload_leaves_a_revocable_share(kandev, task, session, github):
    github.answering.clear()
    with ThreadPoolExecutor() as pool:
        publishing = pool.submit(publish, session)
        eventually(lambda: github.gists)
        ok(task.request("DELETE"))
        github.answering.set()
    share = ok(publishing.result(), 201)
    assert all_shares(kandev) == [share]
    ok(revoke(kandev, share), 204)
    assert (github.gists, all_shares(kandev)) == ({}, [])


def test_revoking_deletes_the_gist_once_and_keeps_the_row(kandev, session, share, github):
    ok(revoke(kandev, share), 204)
    [row] = shares(session)
    ok(revoke(kandev, share), 204)
    assert row["revoked_at"]
    assert (shares(session), github.gists, github.count("DELETE")) == ([row], {}, 1)
    assert refusal(revoke(kandev, {"id": "unknown"})) == (404, "not_found")


def test_a_gist_deleted_on_github_is_revoked_and_logged(kandev, session, share, github, caplog):
    github.gists.clear()
    ok(revoke(kandev, share), 204)
    assert shares(session)[0]["revoked_at"]
    assert [record.levelno for record in caplog.records if "upstream=404" in record.message] == [logging.INFO]
    assert all_shares(kandev) == []


@pytest.mark.parametrize("trouble", ["no scope", "no permission", "outage", "unconfirmed"])
def test_a_gist_that_may_still_exist_keeps_its_share_active(kandev, session, share, github, trouble):
    github.tokens[GITHUB_TOKEN] = None if trouble == "no permission" else "repo"
    if trouble in ("outage", "unconfirmed"):
        github.fails("DELETE" if trouble == "outage" else "GET", 500)
    assert refusal(revoke(kandev, share)) == (502, "gist_revoke_failed")
    assert shares(session) == [share]


def test_a_share_revoked_without_a_credential_is_listed_until_its_gist_is_gone(
    kandev, session, share, github, home, caplog
):
    github.log_out()
    ok(revoke(kandev, share), 204)
    assert shares(session)[0]["revoked_at"]
    assert [record.levelno for record in caplog.records if "may_still" in record.message] == [logging.WARNING]
    assert len(all_shares(kandev)) == len(github.gists) == 1
    (home / "github-token").write_text(GITHUB_TOKEN)
    ok(revoke(kandev, share), 204)
    assert (all_shares(kandev), github.gists) == ([], {})


def test_a_share_of_an_unknown_backend_is_not_sent_to_github(app, kandev, share, github):
    with app.app_context(), transaction():
        db.session.execute(sa.update(Share).values(backend="hosted"))
    assert refusal(revoke(kandev, share)) == (400, "validation_error")
    assert github.count("DELETE") == 0


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("https://gist.github.com/jo/a1", "https://gist.githack.com/jo/a1/raw/share.html"),
        ("https://gist.githack.com/jo/a1", "https://gist.githack.com/jo/a1/raw/share.html"),
        ("https://gist.githack.com/jo/a1/raw/", "https://gist.githack.com/jo/a1/raw/share.html"),
        ("https://gistpreview.github.io/?a1/share.html", "https://gistpreview.github.io/?a1/share.html"),
        ("https://gistpreview.github.io/?a1", "https://gistpreview.github.io/?a1/share.html"),
        ("https://gist.github.com/a1", "https://gist.github.com/a1"),
    ],
)
def test_a_stored_address_is_normalised(stored, shown):
    assert Share(external_url=stored).url == shown
