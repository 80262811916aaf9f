import shutil

import kingfisher_sdk
import pytest

from kandev.redaction import scanner

SECRET, WORDS = "adafruit = 3f9c1a7e5b2d8046c1e97a3b5d2f8064\n", f"adafruit = {'ab' * 16}\n"


@pytest.fixture
def restarted(redactor, monkeypatch):
    """Gives a redactor as a later command has it, with the patterns in the cache."""

    def restart():
        monkeypatch.setattr(scanner, "_scanners", {})
        return redactor()

    restart().redact("")
    return restart


def test_the_catalogue_is_loaded_only_to_judge_what_its_patterns_add(restarted):
    redactor = restarted()
    assert redactor.redact("password=maple77").text == "password=[redacted]"
    assert list(scanner._scanners) == [True]
    assert redactor.redact(WORDS).text == WORDS
    assert list(scanner._scanners) == [True, False]
    assert redactor.redact(SECRET).text == "adafruit = [redacted]\n"


def test_damaged_patterns_are_written_again(restarted, redactor, tmp_path):
    cache = shutil.copytree(redactor.keywords["cache_dir"], tmp_path / "cache")
    file = cache / f"patterns-{kingfisher_sdk.__version__}.yml"
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    restarted()
    assert redactor(cache_dir=cache).redact(SECRET).text == "adafruit = [redacted]\n"
    assert file.read_bytes() == whole
