"""Writes untrusted text as Markdown that cannot leave its place or pose as system text."""

import re

_SYSTEM_TAG = re.compile(r"<(?=[\s/]*+kandev-system)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(.*)$", re.MULTILINE)


def code(text: str) -> str:
    line = " ".join(" ".join(_lines(text)).split())
    ticks = _more_backticks_than(line, at_least=1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"{ticks}{line}{ticks}"


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in _lines(text.strip()))


def fence(text: str, language: str) -> str:
    ticks = _more_backticks_than(text, at_least=3)
    return "\n".join([ticks + language, *_lines(text), ticks])


def bullet(name: str, value: str) -> str:
    return f"- {name}: {value}"


def block_bullet(name: str, block: str) -> str:
    """Indented, so that no captured line starts in the first column."""
    return "\n  ".join([f"- {name}:", *block.split("\n")])


def with_fences_closed(text: str) -> str:
    """A fence left open in typed text would swallow the sections after it."""
    opening = ""
    for marks, rest in _FENCE.findall(text):
        if not opening and not (marks[0] == "`" and "`" in rest):
            opening = marks
        elif opening and marks.startswith(opening) and not rest.strip():
            opening = ""
    return f"{text}\n{opening}" if opening else text


def _lines(text: str) -> list[str]:
    return [_CONTROL.sub("\ufffd", line) for line in _SYSTEM_TAG.sub("&lt;", text).splitlines()]


def _more_backticks_than(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
