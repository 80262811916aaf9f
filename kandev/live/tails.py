"""Cuts growing Markdown into what is settled, which is rendered once, and a short tail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# A longer block is cut where Markdown has no boundary. The finished message is rendered whole.
MAX_TAIL_CHARS = 4000
_FENCE = re.compile(r"\s*(?:(?:[*+-]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)
_TABLE_RULE = re.compile(r"(?=.*\|)[ |:]*-[ |:-]*\n")
# What may go on with the block before a blank line: an indented line, or a list item, even half written.
_GOES_ON = re.compile(r"\s|(?:[*+-]|\d+[.)]?)(?:\s|\Z)")


@dataclass(frozen=True)
class _Cut:
    at: int
    # Whether the two parts look just as they do together.
    clean: bool
    indented: bool
    # The fence or the table's head that the second part needs again.
    reopening: str


def split(text: str) -> tuple[str, str]:
    cuts = list(_cuts(text))
    at = max((cut.at for cut in cuts if cut.clean), default=0)
    if len(text) - at <= MAX_TAIL_CHARS:
        return text[:at], text[at:]
    near_end = [cut for cut in cuts if len(text) - cut.at <= MAX_TAIL_CHARS // 2]
    if near_end:
        cut = max(near_end, key=lambda cut: (not cut.indented, cut.at))
        at = cut.at
    else:
        cut, at = cuts[-1], text.rfind(" ", -MAX_TAIL_CHARS // 2) + 1 or len(text)
    reopening = cut.reopening if len(cut.reopening) < MAX_TAIL_CHARS // 4 else ""
    return text[:at], reopening + text[at:]


def _cuts(text: str) -> Iterator[_Cut]:
    """One before each line."""
    at, before, fence, reopening = 0, "", "", ""
    for line in re.findall(r".*\n|.+", text):
        clean = not fence and before.isspace() and not _GOES_ON.match(line)
        yield _Cut(at, clean, not fence and line[0].isspace(), reopening)
        found = _FENCE.fullmatch(line)
        if fence:
            if found and found[1].startswith(fence) and not found[2].strip():
                fence = reopening = ""
        elif found:
            fence, reopening = found[1], found[1] + found[2]
        elif _TABLE_RULE.fullmatch(line):
            reopening = before + line
        elif line.isspace():
            reopening = ""
        at, before = at + len(line), line
