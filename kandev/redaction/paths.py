"""Makes paths under a workspace relative, and the home folder `~`."""

import re
from collections.abc import Iterator, Sequence

from kandev.redaction.batch import Batch, searchable
from kandev.redaction.literals import find_literals, spellings
from kandev.redaction.spans import Span

_RULE = "abs-path"
_FILE_URL = "file://"
_LONGER_NAME = re.compile(r"\w|[-.+@]\w|%20")
_SLASH_BEFORE_NAME = re.compile(r"(?:\\?/|\\{1,2}(?![nrt\"'])|%2F)(?=[\w.*@\[({$%~+-])")


def find_paths(batch: Batch, roots: Sequence[str], home: str | None) -> Iterator[Span]:
    folders = dict.fromkeys(_forms(home or ""), "~")
    folders |= {form: "." for root in roots for form in _forms(root)}
    for start, end in find_literals(batch, folders):
        # `/a/proj2` is not under the root `/a/proj`, but it may be under a shorter root or the home folder.
        matching = (form for form in folders if _names_folder(batch.raw, form, start, end))
        if form := max(matching, key=len, default=""):
            yield _shortened(batch, start, start + len(form), folders[form])


def _forms(folder: str) -> set[str]:
    folder = searchable(folder).rstrip("/\\")
    if not folder:
        return set()
    forms = spellings(folder)
    return forms | {_FILE_URL + form for form in forms} | {folder.replace(" ", "\\ ")}


def _names_folder(text: str, form: str, start: int, end: int) -> bool:
    return text.startswith(form, start, end) and not _LONGER_NAME.match(text, start + len(form))


def _shortened(batch: Batch, start: int, end: int, replacement: str) -> Span:
    slash = _SLASH_BEFORE_NAME.match(batch.raw, end)
    if batch.text[start - 1].isalnum() and batch.raw[start] == "/":
        # Inside a longer path or a URL (`/@fs/a/proj/x`, `a/a/proj/x`) one slash has to stay.
        return Span(
            start, end + 1 if slash and replacement == "." else end, _RULE, "/" + replacement.strip(".")
        )
    if slash and replacement == ".":
        return Span(start, slash.end(), _RULE, "")
    return Span(start, end, _RULE, replacement)
