"""Finds the tags of an HTML text, so that it can be edited in place and otherwise left byte for byte."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html.parser import HTMLParser

Edit = tuple[int, int, str]


@dataclass(frozen=True)
class Tag:
    """An end tag's name starts with "/", a doctype is "!doctype" and visible text is "#text"."""

    name: str
    attributes: dict[str, str | None]
    line: int
    start: int
    end: int


def codec_of(start: bytes, charset: str | None = None) -> str:
    """Every encoding but UTF-16 spells tags in ASCII, and Latin-1 carries its other bytes unchanged."""
    charset = (charset or "").lower()
    if start.startswith(codecs.BOM_UTF16_BE) or (charset == "utf-16be" and start[:2] != codecs.BOM_UTF16_LE):
        return "utf-16-be"
    return "utf-16-le" if start.startswith(codecs.BOM_UTF16_LE) or charset.startswith("utf-16") else "latin-1"


def bom_length(text: str) -> int:
    return next((len(mark) for mark in ("\ufeff", "\xef\xbb\xbf") if text.startswith(mark)), 0)


def tags(text: str) -> Iterator[Tag]:
    """Lazily, because most callers stop at the end of the head."""
    parser = _Parser(text)
    position, size = parser.line_starts[0], 256
    while position < len(text):
        try:
            parser.feed(text[position : position + size])
        except AssertionError:
            # How the parser gives up on a malformed declaration.
            position = len(text)
        yield from parser.found
        parser.found.clear()
        position, size = position + size, size * 2


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Each edit replaces the text from its start to its end."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


class _Parser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "title", "textarea", "xmp", "noscript", "iframe")  # type: ignore[misc]

    def __init__(self, text: str):
        super().__init__()
        self._text = text
        self.line_starts = [bom_length(text)]
        self.found: list[Tag] = []

    def handle_decl(self, decl: str) -> None:
        self._add("!doctype", len(decl) + len("<!>"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(tag, len(self.get_starttag_text() or ""), dict(attrs))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._add(f"/{tag}", 0)

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem and data.strip():
            self._add("#text", 0)

    def _add(self, name: str, length: int, attributes: dict[str, str | None] | None = None) -> None:
        line, column = self.getpos()
        while len(self.line_starts) < line:
            self.line_starts.append(self._text.index("\n", self.line_starts[-1]) + 1)
        start = self.line_starts[line - 1] + column
        self.found.append(Tag(name, attributes or {}, line, start, start + length))
