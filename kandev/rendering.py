"""Markdown, code and diffs as HTML, in which every character of the input stays text."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from pygments.lexer import Lexer

# Highlighting is slow, and in some lexers not linear.
MAX_HIGHLIGHTED_CHARS = 20_000
_LINE_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def markdown(text: str) -> Markup:
    return Markup(_parser().render(text))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # An image would be a request to someone else's server, and a reference definition would vanish.
    parser = MarkdownIt("js-default", {"breaks": True, "highlight": _render_code}).disable(
        ["image", "reference"]
    )
    for rule in ("link_open", "th_open", "td_open"):
        parser.add_render_rule(rule, _render_opening_tag)
    return parser


def _render_code(code: str, language: str, _attributes: str) -> str:
    # Markup would escape the tags that the parser adds around it.
    return str(highlight(code, language))


def _render_opening_tag(renderer: Any, tokens: Sequence["Token"], index: int, options: Any, env: Any) -> Any:
    token = tokens[index]
    if token.tag == "a":
        token.attrs |= {"target": "_blank", "rel": "noreferrer"}
    # The pages' policy forbids style attributes.
    if style := token.attrs.pop("style", None):
        token.attrs["data-align"] = str(style).removeprefix("text-align:")
    return renderer.renderToken(tokens, index, options, env)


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


def diff_lines(unified_diff: str, path: str) -> list[tuple[str, Markup]]:
    """Each line's class and its highlighted code, without the file header and the signs."""
    lines = unified_diff.splitlines()
    if len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ "):
        del lines[:2]
    code = "".join(f"{line[1:] if line[:1] in '+- ' else ''}\n" for line in lines)
    marked = highlight(code, path.rpartition(".")[2]).split("\n")
    return [
        (_LINE_CLASSES.get(line[:1], "kept"), Markup(html) if line[:1] in "+- " else escape(line))
        for line, html in zip(lines, marked, strict=False)
    ]
