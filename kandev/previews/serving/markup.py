"""Finds the tags of an HTML text, so that it can be edited in place and otherwise left byte for byte."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import unescape

Edit = tuple[int, int, str]

_VALUE = r"""=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+))"""
# What is unfinished runs to the end, so nothing is read twice. html.parser takes quadratic time on it.
_TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))
    | <(?P<name>/?[a-z][^\s/>]*+|!doctype)(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+(?P<closed>>)?
    | <[!?/][^>]*+>? | <\Z | \s++
    | (?P<text><|[^<]++)""",
    re.ASCII | re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf"([^\s/>=]++)\s*+(?:{_VALUE})?", re.ASCII)
_END_OF_RAW_TEXT = {
    name: re.compile(rf"</{name}[\s/>]", re.ASCII | re.IGNORECASE)
    for name in ("script", "style", "title", "textarea", "xmp", "noscript", "iframe")
}


@dataclass(slots=True)
class Tag:
    """An end tag's name starts with "/", a doctype is "!doctype" and visible text is "#text"."""

    name: str
    start: int
    end: int

    def attributes(self, text: str) -> dict[str, str]:
        found = _ATTRIBUTE.findall(text, self.start + len(f"<{self.name}"), self.end)
        # Of two with one name, the first counts.
        return {name.lower(): unescape("".join(value)) for name, *value in reversed(found)}


def codec_of(start: bytes, charset: str | None = None) -> str:
    """Every encoding but UTF-16 spells tags in ASCII, and Latin-1 carries its other bytes unchanged."""
    charset = (charset or "").lower()
    if start.startswith(codecs.BOM_UTF16_BE) or (charset == "utf-16be" and start[:2] != codecs.BOM_UTF16_LE):
        return "utf-16-be"
    return "utf-16-le" if start.startswith(codecs.BOM_UTF16_LE) or charset.startswith("utf-16") else "latin-1"


def bom_length(text: str) -> int:
    return next((len(mark) for mark in ("\ufeff", "\xef\xbb\xbf") if text.startswith(mark)), 0)


def tags(text: str, start: int = 0) -> Iterator[Tag]:
    """Lazily, because most callers stop at the end of the head."""
    position = start or bom_length(text)
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["text"]:
            yield Tag("#text", token.start(), position)
        elif token["closed"]:
            yield (tag := Tag(token["name"].lower(), token.start(), position))
            # In an SVG, these elements can close themselves.
            if tag.name in _END_OF_RAW_TEXT and text[position - 2] != "/":
                end = _END_OF_RAW_TEXT[tag.name].search(text, position)
                position = end.start() if end else len(text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Each edit replaces the text from its start to its end."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])
