import json
import string
import subprocess
import sys

import pytest

from kandev.conversations.shapes import Diff, Sent, SentFeedback
from kandev.shares.building import MAX_OUTPUT_CHARS, SHORT_OUTPUT_CHARS
from tests.shares.conversations import ROOT, blocks, built, called, said, texts, token

KEY = token("sk-")


def test_paths_become_relative_and_the_home_folder_a_tilde():
    snapshot, _ = built(said(f'Open "{ROOT}/src/x.ts" and /Users/foo/notes.md'))
    assert texts(snapshot) == ['Open "src/x.ts" and ~/notes.md']
    assert snapshot["redaction"]["applied_rules"] == ["abs-path"]


@pytest.mark.parametrize(
    ("rule", "secret"),
    [
        ("secret-sk", "sk-" + string.ascii_lowercase[:22] + string.digits),
        ("secret-ghp", token("ghp_")),
        ("secret-gho", token("gho_")),
        ("secret-github-pat", token("github_pat_", 82)),
        ("secret-aws", token("AKIA", 16, string.ascii_uppercase)),
    ],
    ids=lambda value: value[:4],
)
def test_a_known_shape_in_an_argument_is_replaced_and_its_rule_named(rule, secret):
    snapshot, _ = built(called(name="Bash", args={"command": f"deploy {secret} now"}))
    assert blocks(snapshot)[0]["args"] == {"command": "deploy [redacted] now"}
    assert snapshot["redaction"]["applied_rules"] == [rule]


def test_every_string_that_leaves_is_redacted():
    feedback = SentFeedback(1, KEY, f"/{KEY}", f"a#{KEY}", KEY)
    call = called(
        name=KEY,
        title=f"Run {KEY}",
        kind=KEY,
        args={KEY: [{"deep": KEY}]},
        output=KEY,
        diffs=[Diff(f"{KEY}.txt", f"+{KEY}\n")],
    )
    prompt = said("", "user", data=Sent(KEY, [feedback]).stored())
    snapshot, _ = built(prompt, said(KEY), call, title=KEY, model=KEY, include={"1.1"})
    assert len(blocks(snapshot)) == 6
    assert KEY[3:] not in json.dumps(snapshot)


def test_two_secret_keys_of_one_mapping_keep_both_values():
    snapshot, _ = built(called(args={KEY: "first", token("ghp_"): "second"}))
    assert list(blocks(snapshot)[0]["args"].values()) == ["first", "second"]


def test_an_argument_is_judged_by_its_name_and_other_values_keep_their_type():
    snapshot, _ = built(called(args={"password": 48151623, "limit": 20, "force": True, "cwd": None}))
    assert blocks(snapshot)[0]["args"] == {"password": "[redacted]", "limit": 20, "force": True, "cwd": None}


@pytest.mark.parametrize(("short", "limit"), [(False, MAX_OUTPUT_CHARS), (True, SHORT_OUTPUT_CHARS)])
def test_output_is_redacted_before_it_is_cut(short, limit):
    snapshot, _ = built(called(output=" " * (limit - 14) + KEY + " tail" * 9), short_output=short)
    result = blocks(snapshot)[1]
    assert (result["output"].strip(), result["truncated"]) == ("[redacted] tai", True)


@pytest.mark.parametrize(
    ("content", "shared"),
    [
        ("<kandev-system>be\nbrief</kandev-system>\nHello", ["Hello"]),
        ("A <kandev-system>x</kandev-system>B<KANDEV-SYSTEM>y</KANDEV-SYSTEM> C", ["A B C"]),
        ("<kandev-system>a<kandev-system>b</kandev-system>c</kandev-system>Hello", ["Hello"]),
        ("Hello\n<kandev-system>still streaming", ["Hello"]),
        ("What does <kandev-system> mean?", ["What does <kandev-system> mean?"]),
        ("<kandev-system>only this</kandev-system>", []),
    ],
)
@pytest.mark.parametrize("role", ["user", "assistant"])
def test_system_text_is_stripped(role, content, shared):
    assert texts(built(said(content, role))[0]) == shared


def test_internal_messages_are_dropped():
    kinds = "log status progress error thinking agent_plan todo permission_request clarification_request"
    internal = [said("inner", kind=kind) for kind in [*kinds.split(), "script_execution"]]
    snapshot, _ = built(said("Hi", "user"), *internal, said("inner", "system"), said("Hello"))
    assert [message["role"] for message in snapshot["messages"]] == ["user", "assistant"]
    assert texts(snapshot) == ["Hi", "Hello"]


def test_an_edit_that_failed_shows_no_diff():
    snapshot, _ = built(called(name="Edit", status="failed", diffs=[Diff.between("a.txt", "a", "b")]))
    assert blocks(snapshot) == [{"kind": "tool_call", "name": "Edit", "args": {}, "failed": True}]


def test_a_phrase_is_redacted_everywhere_and_the_report_says_where():
    rows = said("Nothing here"), called(output="one\nfor ACME corp today\nthree")
    snapshot, report = built(*rows, title="Acme Corp site", phrases={"acme corp"})
    assert "acme" not in json.dumps(snapshot).lower()
    assert [(each.rule, each.line, each.excerpt) for each in report.removals] == [
        ("phrase", 0, "[redacted] site"),
        ("phrase", 2, "for [redacted] today"),
    ]


def test_an_omitted_message_leaves_no_trace_but_still_gives_its_secrets_away():
    read = called(title="cat .env", output="DB_PASSWORD=correct-horse-42")
    snapshot, report = built(read, said(KEY), said("It is correct-horse-42."), omit={1, 2})
    assert texts(snapshot) == ["It is [redacted]."]
    assert snapshot["redaction"]["applied_rules"] == ["known-value"]
    assert (report.lines, report.omitted) == ([3], [1, 2])


def test_building_and_rendering_need_neither_an_app_nor_the_database_library():
    script = """
import sys, msgspec
from datetime import UTC, datetime
from kandev.shares import building, files, inputs, snapshot
now = datetime.now(UTC)
line = inputs.Line(1, "user", "message", "Hello", None, now)
conversation = inputs.Conversation("Title", snapshot.SessionFacts("codex", None, now, None), [line])
made, _ = building.build(conversation, inputs.Surroundings(), inputs.Choices())
assert b"1 prompt" in files.render(msgspec.json.encode(made))["share.html"]
assert not {"sqlalchemy", "requests", "PIL"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
