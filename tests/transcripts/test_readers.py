import copy
import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kandev.conversations.shapes import ToolCall
from kandev.core.errors import Invalid, LimitExceeded
from kandev.core.settings import ROOT
from kandev.shares.building import build
from kandev.shares.drafts import draft
from kandev.shares.inputs import Choices, Surroundings
from kandev.transcripts import reading
from tests.transcripts.samples import (
    CLAUDE,
    CODEX,
    FILE,
    FOLDER,
    SAMPLES,
    calls,
    chat,
    claude,
    event,
    item,
    lines,
    message,
    read,
    result,
    told,
    use,
)

each_format = pytest.mark.parametrize("agent", SAMPLES)


@each_format
def test_a_transcript_gives_what_the_user_saw_once_and_in_order(agent):
    transcript = read(SAMPLES[agent])
    prompt, edit, answer = (entry.body for entry in transcript.entries)
    assert (transcript.agent, transcript.folder, transcript.skipped) == (agent, FOLDER, 0)
    assert (transcript.heading(), prompt, answer) == ("Make it blue", "Make it blue", "Done")
    assert (edit.kind, edit.status, edit.output, edit.paths) == ("edit", "completed", "Saved", [FILE])
    assert edit.diffs[0].unified_diff.endswith("@@\n-red\n+blue\n")
    assert transcript.origin(local=False).home == "/Users/ada"


@each_format
def test_the_way_a_file_was_saved_changes_nothing(agent):
    original = read(SAMPLES[agent])
    for saved in (
        b"\xef\xbb\xbf" + lines(SAMPLES[agent]).replace(b"\n", b"\r\n\r\n"),
        "\n".join(json.dumps(record, indent=2) for record in SAMPLES[agent]).encode(),
        json.dumps(SAMPLES[agent], indent=2).encode(),
    ):
        assert read(saved) == original


@each_format
def test_unknown_and_cut_off_records_are_skipped_and_counted(agent):
    data = b"Exporting\n" + lines([*SAMPLES[agent], {"type": "novelty"}, 7]) + b'{"type": "us\xc3'
    assert (read(data).skipped, told(data)) == (4, told(SAMPLES[agent]))


def test_a_snapshot_is_read_back_as_it_was_shared():
    first, _report = build(read(CLAUDE).conversation(), Surroundings([FOLDER]), Choices())
    second, _report = build(read(msgspec.json.encode(first)).conversation(), Surroundings(), Choices())
    assert (second.task, second.session, second.messages) == (first.task, first.session, first.messages)


@pytest.mark.parametrize("data", [b"", b"a,b\n1,2\n", b'{"name": "shop"}', b"\x89PNG\0", b"[" * 5000])
def test_another_kind_of_file_is_refused_with_the_formats(data):
    with pytest.raises(Invalid, match=r"Claude Code, Codex or Gemini CLI.*opencode.*snapshot"):
        read(data)


def test_an_empty_or_huge_transcript_is_refused(monkeypatch):
    with pytest.raises(Invalid, match="no messages"):
        read(CLAUDE[:1])
    monkeypatch.setattr(reading, "MAX_BYTES", 1024)
    with pytest.raises(LimitExceeded, match="1 KiB"):
        read(CLAUDE)


def test_half_an_emoji_and_nul_become_replacement_characters():
    assert told(chat("a\ud83d b\0 🎉 \\u0000")) == ["a\ufffd b\ufffd 🎉 \\u0000"]


def test_a_rewind_drops_its_branch_but_parallel_calls_and_compaction_do_not():
    records = [
        *chat("One", "Answer", "Abandoned", "Abandoned too"),
        claude("user", "Two", "a", "m1"),
        claude("assistant", use("1", "Bash", command="ls"), "b", "a"),
        claude("assistant", use("2", "Bash", command="pwd"), "c", "b"),
        claude("user", result("2", "no", is_error=True), "d", "c"),
        claude("user", result("1", "a.css"), "e", "b"),
        {"type": "system", "uuid": "f", "parentUuid": None, "logicalParentUuid": "e"},
        claude("user", "Summary", "g", "f", isCompactSummary=True),
        claude("user", "Three", "h", "g"),
        claude("user", "Three", "h", "g"),
    ]
    assert told(records) == ["One", "Answer", "Two", "ls", "pwd", "Three"]
    assert [(call.output, call.status) for call in calls(records)] == [
        ("a.css", "completed"),
        ("no", "failed"),
    ]


def test_a_rewind_to_the_first_prompt_is_still_the_same_conversation():
    before = chat("One", "Answer")
    after = [*before, claude("user", "Again", "a")]
    assert (told(after), read(after).key()) == (["Again"], read(before).key())


def test_what_the_user_typed_besides_prompts_is_kept_without_its_markup():
    queued = {"type": "queued_command", "prompt": "And <file>this</file>"}
    records = [
        claude("user", "<command-message>x</command-message>\n<command-name>/fix</command-name>", "a"),
        claude("user", "<local-command-stdout>hidden</local-command-stdout>", "b", "a"),
        claude("user", "<bash-input>ls</bash-input>", "c", "b"),
        claude("user", "<bash-stdout>a.css</bash-stdout><bash-stderr></bash-stderr>", "d", "c"),
        {"type": "attachment", "uuid": "e", "parentUuid": "d", "attachment": queued},
    ]
    assert told(records) == ["/fix", "ls", "And <file>this</file>"]
    assert calls(records)[0].output == "a.css"


def test_a_subagents_own_file_is_another_conversation():
    own = chat("Search", "Found", isSidechain=True)
    assert told(own) == ["Search", "Found"]
    assert read(own).key() != read(CLAUDE).key()


def test_codex_withdraws_rolled_back_turns_and_keeps_a_prompt_that_was_typed_twice():
    def turn(prompt):
        return [message("user", prompt), event("user_message", message=prompt), message("assistant", "Yes")]

    records = [CODEX[0], *turn("Go"), *turn("Undo"), event("thread_rolled_back", num_turns=1), *turn("Go")]
    assert told(records) == ["Go", "Yes", "Go", "Yes"]


def test_codex_without_envelopes_is_read_with_its_commands_outcome():
    asked = item("function_call", call_id="1", name="shell", arguments='{"command": ["bash", "-lc", "ls x"]}')
    answered = item("function_call_output", call_id="1", output="Exit code: 2\nWall time: 0s\nOutput:\nNo x")
    [call] = calls([{"id": "s1", "instructions": None}, asked["payload"], answered["payload"]])
    assert (call.title, call.output, call.status) == ("ls x", "No x", "failed")


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner)
    ),
    max_leaves=3,
)


@each_format
@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 999), JSON), min_size=1, max_size=6))
def test_a_damaged_transcript_is_read_or_refused(agent, damage):
    records = copy.deepcopy(SAMPLES[agent])
    for place, value in damage:
        owners = list(places(records))
        owner, key = owners[place % len(owners)]
        owner[key] = copy.deepcopy(value)
    with suppress(Invalid):
        transcript = read(records)
        assert transcript.key()
        for line in transcript.conversation().lines:
            assert draft(line, ()).message.blocks or not ToolCall.of(line.data).name


@pytest.mark.parametrize(
    ("name", "messages"),
    {
        "claude-edges.jsonl": 5,
        "claude-viewer-sidechains.jsonl": 17,
        "codex-patch.jsonl": 10,
        "gemini-agtrace.json": 14,
        "opencode-tools.json": 3,
    }.items(),
)
def test_public_transcripts_are_read_whole(name, messages):
    file = ROOT.parent / "shared/cases/transcripts" / name
    if not file.exists():
        pytest.skip("the public transcripts are not here")
    transcript = reading.read_file(file)
    assert (len(transcript.entries), transcript.skipped) == (messages, 0)
