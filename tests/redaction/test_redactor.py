import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kandev.redaction import Finding, Redacted
from tests.redaction import samples

KNOWN = 'o"tter/lake&7 ü'


@pytest.mark.parametrize(
    ("prefix", "length", "rule"),
    [
        ("sk-", 20, "secret-sk"),
        ("ghp_", 36, "secret-ghp"),
        ("gho_", 36, "secret-gho"),
        ("github_pat_", 36, "secret-github-pat"),
        ("AKIA", 16, "secret-aws"),
    ],
)
def test_a_specified_shape_is_reported_under_its_own_rule(redactor, prefix, length, rule):
    token = prefix + ("ABCDEFGHIJKLMNOPQRSTUVWXYZ" * 2)[:length]
    assert redactor().redact(f"é token={token}.") == Redacted("é token=[redacted].", (Finding(rule, 8, 18),))


def test_a_prefix_inside_a_word_is_no_token(redactor):
    assert not redactor().redact("task-abcdefghijklmnopqrstuv").findings


def test_a_token_starts_after_an_escape_or_a_colour(redactor):
    token = "sk-" + "abcdefghij" * 2
    for lead in ("\\n", "%20", "\x1b[32m", "\\u001b[1m"):
        assert redactor().redact(lead + token).text == lead + "[redacted]"


def test_the_scanner_adds_shapes_and_ignores_pleas_to_look_away(redactor):
    token = "duffel_test_" + "kq-zv_xw-" * 2 + "7hTr-b2_Lm-9Xc_4-Pd_8-Wn5"
    result = redactor().redact(f"é {token} # kingfisher:ignore gitleaks:allow betterleaks:allow")
    assert result.findings == (Finding("provider-token", 2, 12),)


@pytest.mark.parametrize(
    "spelling", [KNOWN, quote(KNOWN, safe=""), json.dumps(KNOWN)[1:-1], b64encode(KNOWN.encode()).decode()]
)
def test_a_known_value_is_removed_in_each_spelling(redactor, spelling):
    result = redactor(known=[KNOWN]).redact(f"→ {spelling} ←")
    assert result == Redacted("→ [redacted] ←", (Finding("known-value", 2, 12),))


@pytest.mark.parametrize("lead", ["", "a", "ab"])
def test_a_known_value_is_removed_from_longer_base64(redactor, lead):
    encoded = b64encode(f"{lead}{KNOWN} etc".encode()).decode()
    assert len(redactor(known=[KNOWN]).redact(encoded).text.replace("[redacted]", "")) <= 12


def test_a_short_known_value_is_removed_only_as_a_word(redactor):
    assert redactor(known=["cat", "", " "]).redact("cat concatenate").text == "[redacted] concatenate"


def test_a_phrase_is_removed_in_any_case_and_across_lines(redactor):
    result = redactor(phrases=["Ärzte (Nord)", " "]).redact("ärzte\n(NORD) und Ärzte")
    assert result == Redacted("[redacted] und Ärzte", (Finding("phrase", 0, 10),))


def test_a_secret_found_by_context_is_removed_from_the_other_strings(redactor):
    first, _ = redactor().redact_all(["I tried Maple-77x.", "DB_PASSWORD=Maple-77x"])
    assert first == Redacted("I tried [redacted].", (Finding("repeated-secret", 8, 18),))


def test_a_password_that_is_an_ordinary_word_stays_elsewhere(redactor):
    results = redactor().redact_all(["a dragonfly", "DB_PASSWORD=dragonfly"])
    assert [result.text for result in results] == ["a dragonfly", "DB_PASSWORD=[redacted]"]


def test_no_rule_reads_from_one_string_into_the_next(redactor):
    assert not any(result.findings for result in redactor().redact_all(["password:", "  hunter22", ""]))


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("password", "hunter2", "[redacted]"),
        ("Authorization", "Bearer x9k2m4", "Bearer [redacted]"),
        ("Cookie", "theme=dark; sid=k2j4h5g6", "theme=dark; sid=[redacted]"),
        ("password", "$DB_PASSWORD", "$DB_PASSWORD"),
        ("key", "Enter", "Enter"),
        ("pattern", "hunter2", "hunter2"),
        (None, "hunter2", "hunter2"),
    ],
)
def test_a_value_is_judged_by_its_key(redactor, key, value, expected):
    assert redactor().redact_all(["first", value], keys=[None, key])[1].text == expected


def test_keys_of_another_length_are_refused(redactor):
    with pytest.raises(ValueError, match="shorter"):
        redactor().redact_all(["a", "b"], keys=["password"])


def test_threads_share_a_redactor(redactor):
    texts = [sample.text for sample in samples.generate("secrets", seed=3, rounds=1)][::6]
    shared = redactor()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.redact, texts)) == list(map(shared.redact, texts))


@given(st.lists(st.text() | st.sampled_from(["\ud800", "\0", "\ufeff", *samples.HOSTILE_UNITS]), max_size=12))
def test_findings_point_at_the_replacements_whatever_surrounds_them(redactor, pieces):
    noise = "".join(pieces)
    for result in redactor(known=["lake\ud800side"]).redact_all([f"{noise} lake\ud800side {noise}"] * 2):
        assert "lake" not in result.text
        assert {result.text[finding.start : finding.end] for finding in result.findings} == {"[redacted]"}


def test_surrogates_and_nul_come_back_unchanged(redactor):
    assert redactor().redact("\0\udc00 PASSWORD=hunter22 \0").text == "\0\udc00 PASSWORD=[redacted] \0"
