import base64
import hashlib
import io
import json
import os
import time
from gettext import NullTranslations

import jsonschema
import pytest
from PIL import Image

from kandev.conversations.models import State
from kandev.conversations.shapes import Diff
from kandev.core import languages
from kandev.core.settings import ROOT
from kandev.redaction import Redactor
from kandev.shares import kept
from tests.shares.conversations import blocks, called, dry_run, publish, said, shares, store, texts
from tests.support import captures
from tests.support.client import TOKEN, ok, refusal
from tests.support.github import GITHUB_TOKEN


def digest_of(session, **choices):
    return dry_run(session, **choices).headers["Snapshot-Digest"]


def test_a_dry_run_needs_no_credential_and_leaves_no_share(session, github):
    github.log_out()
    ok(session.send("Hello"))
    preview = session.request("POST", "/shares?dry_run=true")
    assert texts(ok(preview, 200)) == ["Hello"]
    assert preview.headers["Snapshot-Digest"] == hashlib.sha256(preview.content).hexdigest()
    assert (shares(session), github.requests) == ([], [])


def test_only_a_session_that_is_warming_up_cannot_be_shared(app, session):
    for state in State:
        store(app, session, said("Hi"), state=state)
        if state in ("CREATED", "STARTING"):
            assert refusal(dry_run(session)) == refusal(publish(session)) == (409, "session_not_shareable")
        else:
            ok(publish(session), 201)


def test_a_digest_publishes_those_bytes_although_the_session_has_grown(session, github):
    ok(session.send("First"))
    preview = dry_run(session)
    ok(session.send("Second"))
    ok(publish(session, digest=preview.headers["Snapshot-Digest"]), 201)
    assert github.files()["snapshot.json"].encode() == preview.content
    assert "Second" not in json.dumps(github.files())
    ok(publish(session), 201)
    assert texts(github.snapshot()) == ["First", "Second"]


def test_json_that_curl_labels_as_a_form_is_understood(session):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    ok(session.request("POST", "/shares", data=json.dumps({"digest": digest_of(session)}), headers=form), 201)


def test_an_old_unknown_or_foreign_digest_publishes_nothing(task, session, github, home):
    digest, foreign = digest_of(session), digest_of(task.new_session())
    assert refusal(publish(session, digest=digest, choices={"phrases": ["x"]})) == (409, "preview_expired")
    long_ago = time.time() - kept.LIFETIME_SECONDS - 1
    os.utime(next(home.glob(f"share-previews/{digest}.*")), (long_ago, long_ago))
    for stale in (digest, foreign, "0" * 64, "*", "../token", ""):
        assert refusal(publish(session, digest=stale)) == (409, "preview_expired")
    assert github.gists == {}
    assert digest_of(session) != digest
    assert not list(home.glob(f"share-previews/{digest}.*"))


@pytest.mark.parametrize(("limit", "value", "left"), [("MAX_PREVIEWS", 2, 2), ("MAX_TOTAL_BYTES", 1, 1)])
def test_kept_previews_are_bounded_and_the_newest_stays(session, home, monkeypatch, limit, value, left):
    monkeypatch.setattr(kept, limit, value)
    digests = [digest_of(session, phrases=[f"phrase {number}"]) for number in range(4)]
    assert len(list(home.glob("share-previews/*"))) == left
    ok(publish(session, digest=digests[-1]), 201)


def test_a_repeat_is_not_built_again_until_a_message_or_an_env_file_changes(session, workspace):
    ok(session.send("Try correct-horse-42"))
    assert digest_of(session) == digest_of(session)
    assert texts(ok(dry_run(session))) == ["Try correct-horse-42"]
    (workspace / "apps/web").mkdir(parents=True)
    (workspace / "apps/web/.env.local").write_text("DB_PASSWORD=correct-horse-42\n", encoding="utf-16")
    assert texts(ok(dry_run(session))) == ["Try [redacted]"]
    ok(session.send("More"))
    assert texts(ok(dry_run(session))) == ["Try [redacted]", "More"]


def test_an_env_that_is_no_readable_file_is_passed_over(session, workspace):
    os.mkfifo(workspace / ".env")
    (workspace / ".env.local").symlink_to("gone")
    (workspace / ".env.d").mkdir()
    (workspace / "loop").symlink_to(workspace)
    ok(dry_run(session), 200)


def test_the_credentials_of_kandev_and_its_agents_are_redacted(session, home, monkeypatch):
    (home / "config.toml").write_text('[agents.claude]\nenv = { MY_API_KEY = "of-the-agent-17x" }')
    (home / "github-token").write_text("kept-on-the-page")
    monkeypatch.setenv("OTHER_API_KEY", "of-the-shell-93k")
    ok(session.send(f"Saw {TOKEN}, {GITHUB_TOKEN}, kept-on-the-page, of-the-agent-17x, of-the-shell-93k"))
    assert texts(ok(dry_run(session))) == ["Saw " + ", ".join(["[redacted]"] * 5)]


def test_messages_that_never_reached_the_agent_are_not_shared(app, session):
    store(app, session, said("Never mind", "user") | {"delivery": "cancelled"}, said("Hello"))
    assert texts(ok(dry_run(session))) == ["Hello"]


@pytest.fixture
def screenshot(task, session):
    """The session has been sent feedback whose captures hold the app's data."""
    element = captures.HEADING | {"outer_html": "<h1>Dear Jo Patient</h1>"}
    marked = captures.element(element_snapshot=element, page_route="/care?who=Patient", page_title="Patient")
    items = [marked, captures.text(selected_text="Patient"), captures.screenshot(image := task.upload())]
    ok(session.send("Please", [task.add(item) for item in items]))
    return image


def test_of_feedback_only_comment_path_and_label_are_shared(session, screenshot, github):
    ok(publish(session), 201)
    assert blocks(github.snapshot())[1] == {
        "kind": "text",
        "text": "Feedback (h1#title on /care):\n\nFix this",
        "feedback": {"comment": "Fix this", "route": "/care", "label": "h1#title"},
    }
    for text in github.files().values():
        assert "Fix this" in text
        assert not [word for word in ("Patient", "localhost:5173", "image/png") if word in text]


def test_ticked_captures_are_shared_and_the_snapshot_fits_its_schema(app, task, session, screenshot, github):
    diff = Diff.between("a.py", "a", "b")
    store(
        app,
        session,
        called(name="Edit", title="Edit a", kind="edit", output="ok", diffs=[diff]),
        called(status="failed"),
    )
    ok(publish(session, choices={"include": ["1.1", screenshot]}), 201)
    files, snapshot = github.files(), github.snapshot()
    assert all("Dear Jo Patient" in text for text in files.values())
    assert ["context" in block["feedback"] for block in blocks(snapshot)[1:4]] == [True, False, False]
    assert f"data:image/png;base64,{blocks(snapshot)[4]['image']['data']}" in files["share.html"]
    assert not [name for name in (task.id, session.id, screenshot) if name in json.dumps(files)]
    jsonschema.validate(snapshot, closed(json.loads((ROOT / "docs/snapshot.schema.json").read_text())))


def closed(schema):
    """Refuses the properties that the schema does not describe."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | strict


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP"])
def test_a_ticked_photo_loses_its_metadata(task, session, image_format):
    exif, photo = Image.Exif(), io.BytesIO()
    exif[0x010E] = "Taken at home"
    Image.new("RGB", (8, 6)).save(photo, image_format, exif=exif)
    ok(session.send("", attachment_ids=[image := task.upload(photo.getvalue(), "photo")]))
    assert ok(dry_run(session))["messages"] == []
    data = base64.b64decode(blocks(ok(dry_run(session, include=[image])))[0]["image"]["data"])
    assert b"Taken at home" not in data
    assert Image.open(io.BytesIO(data)).size == (8, 6)


def test_an_error_in_redaction_aborts_the_publish_and_quotes_nothing(session, github, monkeypatch, caplog):
    def fail(_self, strings):
        raise ValueError(list(strings))

    ok(session.send("Private words"))
    monkeypatch.setattr(Redactor, "redact_each", fail)
    response = publish(session)
    assert refusal(response) == (500, "internal_error")
    assert (github.requests, shares(session)) == ([], [])
    assert "Private words" not in response.text + caplog.text
    assert "cause=ValueError" in caplog.text


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("?dry_run=maybe", {}),
        ("?dryrun=true", {}),
        ("", {"backend": "hosted"}),
        ("", {"choices": {"omit": ["x"]}}),
    ],
)
def test_a_request_that_is_not_understood_publishes_nothing(session, github, query, body):
    assert refusal(session.request("POST", f"/shares{query}", body)) == (400, "validation_error")
    assert github.requests == []


def test_a_preview_keeps_its_language_whoever_asks_for_its_files(session, github, monkeypatch):
    class Marked(NullTranslations):
        def gettext(self, message):
            return f"译{message}"

    monkeypatch.setattr(languages, "_catalog", lambda tag: NullTranslations() if tag == "en" else Marked())
    ok(session.send("Hello"))
    path = f"/tasks/{session.task.id}/sessions/{session.id}/shares"

    def posted(language, query="", **body):
        return session.task.client.request("POST", path + query, body, headers={"Accept-Language": language})

    for previewed, publishing, tag in (("zh-CN", "en", "zh-Hans"), ("en", "zh-CN", "en")):
        digest = posted(previewed, "?dry_run=true").headers["Snapshot-Digest"]
        ok(posted(publishing, digest=digest), 201)
        files = github.files()
        assert f'<html lang="{tag}">' in files["share.html"]
        assert {"译User" in files[name] for name in ("share.html", "README.md")} == {tag != "en"}
