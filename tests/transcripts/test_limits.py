import json
import tracemalloc

import pytest

from kandev.core.errors import Invalid, LimitExceeded
from kandev.transcripts import patches, reading, records, transcript
from tests.transcripts.samples import FOLDER, calls, chat, claude, lines, read, result, told, use


@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize("shift", range(14))
def test_a_huge_text_is_cut_visibly_between_words(monkeypatch, shift, escaped):
    monkeypatch.setattr(records, "MAX_TEXT_BYTES", 400 + shift)
    text = 'a"🎉\n secret ' * 100
    data = "\n".join(json.dumps(each, ensure_ascii=escaped) for each in chat(text, "Short")).encode()
    cut, short = told(data)
    kept = cut.removesuffix(records.CUT)
    assert (short, text.startswith(kept), 100 < len(kept) < 420) == ("Short", True, True)
    assert kept.split()[-1] in ('a"🎉', "secret")


def test_an_image_may_be_larger_than_a_text(monkeypatch):
    monkeypatch.setattr(records, "MAX_TEXT_BYTES", 400)
    image = "iVBOR" + "A" * 1000
    assert read(chat([{"type": "image", "source": {"data": image}}])).entries[0].images == [image]


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (records, "MAX_VALUES", "values"),
        (reading, "MAX_RECORDS", "records"),
        (transcript, "MAX_MESSAGES", "messages"),
    ],
)
def test_too_much_of_anything_is_refused_by_name(monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(LimitExceeded, match=f"over 3 {cause}"):
        read(chat(*"abcdef"))


def test_a_long_file_of_another_kind_is_refused_by_its_start():
    with pytest.raises(Invalid, match="not a transcript"):
        read(b"a,b\n" * 1000 + lines(chat("Too late")))


def test_deep_arguments_are_cut_and_a_far_deeper_record_is_skipped():
    def nested(depth):
        record = json.dumps(claude("assistant", use("1", "Plan", steps=0), "a"))
        return (
            lines(chat("Go")) + record.replace('"steps": 0', f'"steps": {"[" * depth}{"]" * depth}').encode()
        )

    assert json.dumps(calls(nested(200))[0].args).count("[") == 29
    assert (told(nested(100_000)), read(nested(100_000)).skipped) == (["Go"], 1)


@pytest.mark.slow
@pytest.mark.database("sqlite")
def test_an_export_holds_its_text_in_memory_once(run, saved, tmp_path):
    """With an emoji, each character takes four bytes."""
    file = saved(chat(*(f"🎉 {FOLDER}/{number} " + "word " * 8000 for number in range(500))))
    run("share", "export", saved(chat("Loads the modules"), "small.jsonl"), "--out", tmp_path / "out")
    tracemalloc.start()
    assert run("share", "export", file, "--out", tmp_path / "out").exit_code == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * file.stat().st_size


def test_a_huge_edit_is_shown_as_a_replacement_of_all_its_lines(monkeypatch):
    monkeypatch.setattr(patches, "MAX_COMPARED_LINES", 1)
    edit = use("1", "Edit", file_path="f", old_string="a\nb", new_string="a\nc")
    [call] = calls([claude("assistant", edit, "a"), claude("user", result("1", "Saved"), "b", "a")])
    assert call.diffs[0].unified_diff == "--- f\n+++ f\n@@ -1,2 +1,2 @@\n-a\n-b\n+a\n+c\n"
