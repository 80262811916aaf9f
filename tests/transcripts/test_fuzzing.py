"""Any text in any format gives the three files, in which it stays text."""

import json
import re
from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kandev.core.errors import Invalid
from kandev.shares import files
from kandev.shares.building import build
from kandev.shares.inputs import Choices, Surroundings
from tests.redaction.samples import HOSTILE_UNITS
from tests.transcripts.samples import FOLDER, SAMPLES, lines, read

PIECES = (
    *HOSTILE_UNITS,
    *(FOLDER, ".env", "\0", "\ud83d", "\x1b]0;", "\r", "🎉", "```", "![a](//a)", "<script>", "{{ 7 }}"),
    *("<system-reminder>", "<kandev-system>", "<bash-input>", "*** Add File: a\n", "@@", "[Image]"),
)
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)


@pytest.mark.parametrize("agent", SAMPLES)
@settings(max_examples=60, deadline=None)
@given(TEXTS)
@example(FOLDER * 3)
def test_odd_text_in_every_field_is_shared_as_text(agent, text):
    escaped = json.dumps(text)[1:-1].encode()
    data = re.sub(rb"Make it blue|Done|Saved|red\b|a\.css", lambda _word: escaped, lines(SAMPLES[agent]))
    with suppress(Invalid):
        snapshot, _report = build(read(data).conversation(), Surroundings([FOLDER]), Choices())
        written = files.render(msgspec.json.encode(snapshot))
        assert not re.search(rb"<script|<img|[\0\x1b]", written["share.html"])
        assert not re.search(rb"[\0\x1b]", written["README.md"])


@pytest.mark.parametrize("agent", SAMPLES)
@settings(max_examples=100)
@given(st.integers(0, 9999), st.integers(0, 40), st.binary(max_size=8))
def test_damaged_bytes_are_read_or_refused(agent, place, removed, inserted):
    data = lines(SAMPLES[agent])
    place %= len(data)
    with suppress(Invalid):
        assert list(read(data[:place] + inserted + data[place + removed :]).conversation().lines)
