"""Chooses what of each line may be shared, and gives it the snapshot's shapes, not yet redacted."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterator, Sequence

import msgspec

from kandev.conversations.shapes import Sent, ToolCall
from kandev.shares.env_files import EnvFilter
from kandev.shares.inputs import Line, Picture
from kandev.shares.pictures import without_metadata
from kandev.shares.snapshot import (
    Block,
    DiffBlock,
    Feedback,
    Image,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)

IMAGE = "[Image]"
_SYSTEM_TAG = re.compile(r"<(/?)kandev-system>", re.IGNORECASE)


class Capture(msgspec.Struct):
    """The app's own data, which no rule can recognise. It stays out unless `Choices.include` has its key."""

    key: str
    line: int
    # The number of the feedback item that it belongs to, if any.
    feedback: int | None
    is_image: bool


class Draft(msgspec.Struct, gc=False):
    number: int
    message: Message
    captures: Sequence[Capture] = ()
    # What its `EnvFilter` applied and took.
    rules: Sequence[str] = ()
    secrets: Sequence[str] = ()


def draft(line: Line, include: Collection[str]) -> Draft:
    """A line of Kandev's own, or of the agent's thinking and planning, gives no blocks."""
    result = Draft(line.number, Message("user" if line.role == "user" else "assistant", line.created_at, []))
    match line.role, line.type:
        case "user", "message":
            captures: list[Capture] = []
            result.message.blocks, result.captures = list(_prompt(line, include, captures)), tuple(captures)
        case "assistant", "message":
            result.message.blocks = _prose(line.content)
        case _, "tool_call":
            env = EnvFilter()
            result.message.blocks = list(_tool_call(env.clean(ToolCall.of(line.data))))
            result.rules, result.secrets = tuple(sorted(env.rules)), tuple(env.secrets)
    return result


def _prompt(line: Line, include: Collection[str], captures: list[Capture]) -> Iterator[Block]:
    def offer(key: str, feedback: int | None, *, is_image: bool) -> bool:
        captures.append(Capture(key, line.number, feedback, is_image))
        return key in include

    sent = Sent.of(line.data) if line.data else Sent(line.content)
    pictures = {picture.id: picture for picture in line.pictures}
    text = sent.text
    for _shown in pictures.keys() & include:
        text = text.removesuffix(IMAGE).rstrip("\n")
    yield from _prose(text)
    for place, item in enumerate(sent.feedback, 1):
        ticked = item.context and offer(f"{line.number}.{place}", place, is_image=False)
        comment = without_system_text(item.comment)
        # Its text is written once the parts are redacted.
        yield TextBlock("", Feedback(comment, item.route, item.label, item.context if ticked else ""))
        picture = pictures.pop(item.attachment_id or "", None)
        if picture and offer(picture.id, place, is_image=True):
            yield _image(picture, line)
    for picture in pictures.values():
        if offer(picture.id, None, is_image=True):
            yield _image(picture, line)


def _prose(text: str) -> list[Block]:
    text = without_system_text(text)
    return [TextBlock(text)] if text.strip() else []


def without_system_text(text: str) -> str:
    """A tag that never closes hides the rest if it starts a line; inside a sentence it is only mentioned."""
    kept, start, depth = [], 0, 0
    for tag in _SYSTEM_TAG.finditer(text):
        if not tag[1]:
            if not depth:
                kept.append(text[start : tag.start()])
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            start = tag.end() if not depth else start
    if not kept:
        return text
    if not depth or (kept[-1].rpartition("\n")[2].strip() and "</kandev-system>" not in text[start:].lower()):
        kept.append(text[start:])
    return "".join(kept).strip()


def _image(picture: Picture, line: Line) -> Block:
    data = b64encode(without_metadata(picture, line.number)).decode()
    return TextBlock(IMAGE, image=Image(picture.media_type, data))


def _tool_call(call: ToolCall) -> Iterator[Block]:
    name = call.name or call.title or call.kind
    args = call.args or ({"path": "\n".join(call.paths)} if call.paths else {})
    yield ToolCallBlock(
        name, args, call.title if call.title != name else "", call.kind, call.status == "failed"
    )
    if call.output:
        yield ToolResultBlock(call.output, truncated=False)
    if call.status == "completed":
        yield from (DiffBlock(diff.path, diff.unified_diff) for diff in call.diffs)
