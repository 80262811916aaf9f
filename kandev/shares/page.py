"""share.html: one file that runs no script and makes no request."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from kandev import rendering
from kandev.core.languages import gettext, translate_templates
from kandev.core.settings import ROOT
from kandev.core.templates import CompiledTemplates
from kandev.shares.cache import user_cache
from kandev.shares.snapshot import Block, DiffBlock, Message, Snapshot, TextBlock, ToolCallBlock

_STYLES = (
    "static/css/tokens.css",
    "static/css/base.css",
    "static/css/blocks.css",
    "static/css/snapshot.css",
    "templates/shares/page.css",
)
# Colours would make a page with more code than this slow to write, and several times as large.
MAX_HIGHLIGHTED_CHARS = 100_000
_OUTLINE_CHARS = 120
_SHORTEST_FOLDED_RUN = 4
_PIECES_JOINED = 40


def pieces(snapshot: Snapshot) -> Iterator[str]:
    blocks = [block for message in snapshot.messages for block in message.blocks]
    template = _environment(_code_chars(blocks) <= MAX_HIGHLIGHTED_CHARS).get_template("shares/page.html")
    stream = template.stream(
        snapshot=snapshot,
        rows=_rows(snapshot),
        outline=_outline(snapshot),
        tool_calls=sum(isinstance(block, ToolCallBlock) for block in blocks),
        changed_files=len({block.path for block in blocks if isinstance(block, DiffBlock)}),
        styles=_styles(),
        policy=policy(),
    )
    stream.enable_buffering(_PIECES_JOINED)
    return stream


def _code_chars(blocks: list[Block]) -> int:
    texts = (block.text for block in blocks if isinstance(block, TextBlock))
    fenced = sum(len(code) for text in texts for code in text.split("```")[1::2])
    return fenced + sum(len(block.unified_diff) for block in blocks if isinstance(block, DiffBlock))


@cache
def policy() -> str:
    digest = b64encode(hashlib.sha256(_styles().encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; form-action 'none'"
    )


@cache
def _styles() -> Markup:
    return Markup(re.sub(r"(?s)/\*.*?\*/|(?<=\n)\s+", "", "".join(map(_read, _STYLES))))


class _Row(NamedTuple):
    number: int
    message: Message
    # Whether it is headed by its speaker's name.
    speaks: bool
    # How many messages the fold that it opens holds: many tool calls in a row, with no diff.
    opened: int
    closes: bool


def _rows(snapshot: Snapshot) -> Iterator[_Row]:
    number, role = 0, ""
    for routine, group in groupby(snapshot.messages, _is_routine):
        run = list(group)
        folded = len(run) if routine and len(run) >= _SHORTEST_FOLDED_RUN else 0
        for place, message in enumerate(run, 1):
            speaks = (message.role == "user" or message.role != role) and (place == 1 or not folded)
            number, role = number + 1, message.role
            yield _Row(number, message, speaks, folded if place == 1 else 0, place == folded)


def _is_routine(message: Message) -> bool:
    return not any(isinstance(block, TextBlock | DiffBlock) for block in message.blocks)


def _outline(snapshot: Snapshot) -> dict[int, str]:
    """The start of each prompt, by its message's number."""
    numbered = enumerate(snapshot.messages, 1)
    return {number: _opening_words(message) for number, message in numbered if message.role == "user"}


def _opening_words(prompt: Message) -> str:
    texts = (
        block.feedback.comment if block.feedback else block.text
        for block in prompt.blocks
        if isinstance(block, TextBlock)
    )
    words = re.sub(r"(?m)^[#>]+ |`+|\*\*", "", next(texts, "")[: 4 * _OUTLINE_CHARS]).split()
    return " ".join(words)[:_OUTLINE_CHARS]


@cache
def _environment(highlighted: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "templates"),
        bytecode_cache=CompiledTemplates(user_cache()),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    translate_templates(environment)
    environment.policies["json.dumps_kwargs"] = {}
    environment.filters["markdown"] = partial(rendering.markdown, highlighted=highlighted)
    logo = Markup(_read("static/logo.svg").strip())
    environment.globals |= {
        # A fifth of the cost of Jinja's own, and every message needs it.
        "_": lambda text, **values: Markup(gettext(text)) % values,
        "drawn_diff": partial(rendering.diff, highlighted=highlighted),
        "icon": _icon,
        "icons": _icons(),
        "logo": logo,
    }
    return environment


@cache
def _icon(name: str) -> Markup:
    return Markup(f'<svg class="icon" aria-hidden="true"><use href="#{name}"/></svg>')


def _icons() -> Markup:
    """The symbols that the page's templates name, from the app's sprite."""
    templates = "".join(
        _read(f"templates/{name}.html") for name in ("shares/page", "shares/_blocks", "conversation/_blocks")
    )
    symbols = re.finditer(r'<symbol id="(.+?)".*</symbol>', _read("static/vendor/lucide/icons.svg"))
    return Markup("".join(symbol[0] for symbol in symbols if f'icon("{symbol[1]}")' in templates))


def _read(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")
