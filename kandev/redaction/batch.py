"""Many strings as one, so that each rule passes over a whole conversation once."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from kandev.redaction.spans import Span

# Rules stop at NUL, which therefore stands nowhere but between strings.
_SEPARATOR = "\n\0\n"
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE = re.compile(r"\\(?:\\{0,3}[nrt]|(?:u001[bB]|x1[bB]|033|e)\[[\d;]{0,16}m)")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,16}[mK]")
_LONGEST_ESCAPE = 24


class Batch:
    """Views of the joined strings. All have the same length, so an offset means the same in each.

    `raw` is the text as given. In `text`, escaped line breaks are real ones and terminal colours are blanks,
    which lets one rule serve a file, its JSON string and its coloured print-out. `ascii` is `text` in one
    byte a character.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.starts = list(accumulate((len(text) + len(_SEPARATOR) for text in texts), initial=0))
        self.raw = _SEPARATOR.join([*map(searchable, texts), ""])

    @cached_property
    def text(self) -> str:
        return _plain(self.raw)

    @cached_property
    def ascii(self) -> bytes:
        return self.text.encode("ascii", "replace").replace(b"\0", b"\n")

    @cached_property
    def utf8(self) -> bytes:
        """`raw` for native code. Its offsets are its own."""
        return self.raw.encode()

    def is_inside_word(self, position: int) -> bool:
        """Whether a letter or digit stands before it, other than the last of an escape."""
        before = self.raw[max(0, position - _LONGEST_ESCAPE) : position]
        return before[-1:].isalnum() and _plain(before)[-1].isalnum()

    def spans_by_string(self, spans: Iterable[Span]) -> dict[int, list[Span]]:
        """Each span under the index of the string that it starts in, and with that string's offsets."""
        grouped = defaultdict(list)
        for start, end, rule, replacement in spans:
            index = bisect_right(self.starts, start) - 1
            base = self.starts[index]
            end = min(end, self.starts[index + 1] - len(_SEPARATOR))
            if start < end:
                grouped[index].append(Span(start - base, end - base, rule, replacement))
        return grouped


def searchable(text: str) -> str:
    """The text with stand-ins for NUL and for lone surrogates, which native code refuses."""
    text = text.replace("\0", "\x1f")
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def _plain(raw: str) -> str:
    text = _ESCAPE.sub(_blank, raw)
    return (_COLOUR.sub(_blank, text) if "\x1b" in text else text).replace("\r", " ")


def _blank(escape: re.Match[str]) -> str:
    return ("\n" if escape[0][-1] == "n" else " ").rjust(len(escape[0]))
