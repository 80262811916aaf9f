"""README.md, which GitHub shows on the gist's own page: the prose, and a line for each tool call."""

import re
from collections.abc import Iterator

from kandev import rendering
from kandev.core.languages import gettext as _
from kandev.shares.snapshot import Message, Snapshot, TextBlock, ToolCallBlock

# Code spans stay as they are; HTML, images and link definitions must show as the text that they are.
_CODE_OR_MARKUP = re.compile(r"(\\[!-~]|(?<!`)(`++)[^`|]++\2(?!`))|(?<=!)\[|(?<=\]):|[<`]")
_MARKUP = re.compile(r"<|!\[|\]:")
_MAX_TITLE_CHARS = 200


def pieces(snapshot: Snapshot) -> Iterator[str]:
    session = snapshot.session
    facts = filter(None, (session.agent_type, session.model, f"{session.started_at:%Y-%m-%d}"))
    about = _(
        "A redacted conversation, shared from Kandev. `share.html` shows it with tool output, diffs and "
        "images; `snapshot.json` holds it for programs."
    )
    yield f"# {_literal(snapshot.task.title)}\n\n{' · '.join(map(_literal, facts))}\n\n{about}\n"
    role, user, agent = None, _("User"), _("Agent")
    for message in snapshot.messages:
        if message.role != role:
            role = message.role
            yield f"\n## {user if role == 'user' else agent}\n"
        yield from (f"\n{paragraph}\n" for paragraph in _paragraphs(message))


def _paragraphs(message: Message) -> Iterator[str]:
    for block in message.blocks:
        if isinstance(block, TextBlock):
            # A quotation ends whatever the text leaves open, such as a fence.
            yield "\n".join(f"> {line}" for line in _inert_lines(block.text))
        elif isinstance(block, ToolCallBlock):
            yield f"- {_literal((block.title or block.name)[:_MAX_TITLE_CHARS])}"


def _inert_lines(markdown: str) -> list[str]:
    lines = re.split(r"\r\n?|\n", markdown.expandtabs(4))
    if not _MARKUP.search(markdown):
        return lines
    code = rendering.code_lines("\n".join(lines))
    numbered = enumerate(lines, 1)
    return [line if number in code else _CODE_OR_MARKUP.sub(_escaped, line) for number, line in numbered]


def _escaped(match: re.Match[str]) -> str:
    return match[1] or f"\\{match[0]}"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#&~|]", r"\\\g<0>", " ".join(text.split()))
