"""Markdown, code and diffs as HTML, in which every character of the input stays text."""

import html
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import comrak
from markupsafe import Markup, escape

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Highlighting is slow, and in some lexers not linear.
MAX_HIGHLIGHTED_CHARS = 20_000
# The parser fills up short rows, so a small text can ask for millions of cells.
MAX_TABLE_CELLS = 20_000
_LINE_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}
_DEEPEST = 10
# Markdown that must stay text: HTML, an image (a request to someone else's server) and a reference
# definition, which would vanish. A noncharacter inside its marker keeps the parser from seeing it.
_UNWANTED = re.compile(r"<(?<!\]\(<)(?=[A-Za-z/!?])(?!https?://)|!(?=\[)|\](?<!::1\])(?=:)")
_WEDGE = "\ufdd0"
_CODE = re.compile(r'(<pre><code class="language-([^"]*)">)([^<]*)')
_CODE_PLACE = re.compile(r'<pre data-sourcepos="(\d+):\d+-(\d+):')
_ALIGNED_CELL = re.compile(r"(<t[hd] )align=")


def markdown(text: str, *, highlighted: bool = True) -> Markup:
    rendered = _parsed(text).replace('<a href="', '<a target="_blank" rel="noreferrer" href="')
    if "<table>" in rendered:
        rendered = _ALIGNED_CELL.sub(r"\1data-align=", rendered)
    return Markup(_CODE.sub(_highlight_block, rendered) if highlighted else rendered)


def code_lines(text: str) -> set[int]:
    """The numbers, from 1, of the lines of Markdown that stand in code blocks."""
    places = _CODE_PLACE.findall(_parsed(text, with_places=True))
    return {number for first, last in places for number in range(int(first), int(last) + 1)}


def _parsed(text: str, *, with_places: bool = False) -> str:
    extensions, options = comrak.ExtensionOptions(), comrak.RenderOptions()
    extensions.table = "|" in text and _most_cells(text) <= MAX_TABLE_CELLS
    extensions.strikethrough = "~~" in text
    options.escape, options.hardbreaks, options.sourcepos = True, True, with_places
    # Always a new string, because the parser leaves a UTF-8 copy attached to the one that it gets.
    wedged = _UNWANTED.sub(lambda marker: marker[0] + _WEDGE, text.removesuffix("\n")) + "\n"
    return comrak.render_markdown(wedged, extensions, None, options).replace(_WEDGE, "")


def _most_cells(text: str) -> int:
    lines = text.splitlines()
    return len(lines) * max(line.count("|") for line in lines)


def _highlight_block(block: re.Match[str]) -> str:
    return f"{block[1]}{highlight(html.unescape(block[3]), html.unescape(block[2]))}"


def highlight(code: str, language: str) -> Markup:
    lexer = _lexer(language.lower()) if language and len(code) <= MAX_HIGHLIGHTED_CHARS else None
    return _highlighted(code, lexer) if lexer else escape(code)


@lru_cache(maxsize=256)
def _lexer(language: str) -> "Lexer | None":
    """By a language's name, or by a file's suffix."""
    from pygments import lexers

    for _name, aliases, patterns, _types in sorted(
        lexers.get_all_lexers(False), key=lambda lexer: language not in lexer[1]
    ):
        if aliases and (language in aliases or f"*.{language}" in patterns):
            return lexers.get_lexer_by_name(aliases[0], stripnl=False)
    return None


@lru_cache(maxsize=256)
def _highlighted(code: str, lexer: "Lexer") -> Markup:
    import pygments

    return Markup(pygments.highlight(code, lexer, _formatter()))


@cache
def _formatter() -> Any:
    from pygments.formatters.html import HtmlFormatter

    return HtmlFormatter(nowrap=True, classprefix="t-")


class DrawnDiff(NamedTuple):
    added: int
    removed: int
    html: Markup


def diff(
    unified_diff: str, path: str, most_lines: int | None = None, *, highlighted: bool = True
) -> DrawnDiff:
    """Each line's highlighted code in a span of its kind, without the file header and the signs."""
    lines = unified_diff.splitlines()
    if len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ "):
        del lines[:2]
    signs, lines = [line[:1] for line in lines], lines[:most_lines]
    code = "".join(f"{line[1:] if line[:1] in '+- ' else ''}\n" for line in lines)
    marked = str(highlight(code, path.rpartition(".")[2] if highlighted else "")).split("\n")
    spans = (
        f'<span class="line {_classes(line)}">{own if line[:1] in "+- " else escape(line)}\n</span>'
        for line, own in zip(lines, marked, strict=False)
    )
    return DrawnDiff(signs.count("+"), signs.count("-"), Markup("".join(spans)))


def _classes(line: str) -> str:
    """The depth lets a wrapped line go on under its own start."""
    start = line[1 : 1 + 4 * _DEEPEST].replace("\t", "    ")
    depth = min(_DEEPEST, (len(start) - len(start.lstrip(" "))) // 4)
    kind = _LINE_CLASSES.get(line[:1], "kept")
    return f"{kind} in-{depth}" if depth else kind
