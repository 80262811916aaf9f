"""Makes paths under a workspace relative, and the home folder `~`."""

import re
from collections.abc import Iterator, Sequence

from kandev.redaction.batch import Batch, searchable
from kandev.redaction.literals import Literals, spellings
from kandev.redaction.spans import Span

_RULE = "abs-path"
_FILE_URL = "file://"
_LONGER_NAME = re.compile(r"\w|[-.+@]\w|%20")
_SLASH_BEFORE_NAME = re.compile(r"(?:\\?/|\\{1,2}(?![nrt\"'])|%2F)(?=[\w.*@\[({$%~+-])")


class Folders:
    def __init__(self, roots: Sequence[str], home: str | None) -> None:
        self._short = dict.fromkeys(_forms(home or ""), "~")
        self._short |= {form: "." for root in roots for form in _forms(root)}
        self._literals = Literals(self._short)

    def find(self, batch: Batch) -> Iterator[Span]:
        text = batch.raw
        for start, end in self._literals.find(batch):
            form = text[start:end]
            if _LONGER_NAME.match(text, end):
                # `/a/proj2` is not under the root `/a/proj`, but may be under a shorter one or the home.
                matching = (form for form in self._short if _names_folder(text, form, start, end))
                form = max(matching, key=len, default="")
            if form:
                yield _shortened(batch, start, start + len(form), self._short[form])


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
    if batch.raw[start] == "/" and batch.is_inside_word(start):
        # Inside a longer path or a URL (`/@fs/a/proj/x`, `a/a/proj/x`) one slash has to stay.
        return Span(
            start, end + 1 if slash and replacement == "." else end, _RULE, "/" + replacement.strip(".")
        )
    if slash and replacement == ".":
        return Span(start, slash.end(), _RULE, "")
    return Span(start, end, _RULE, replacement)
