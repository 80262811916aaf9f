"""Every program writes a message's content as a string, a part or a list of parts."""

from collections.abc import Iterable, Iterator
from typing import Any

from kandev.shares.drafts import IMAGE
from kandev.transcripts.records import text_at


def texts_of(content: Any) -> Iterator[str]:
    return filter(None, map(_text, _parts(content)))


def images_of(content: Any) -> list[str]:
    """As Base64 or a data address. It is empty where the file only names the image."""
    return [_image(part) for part in _parts(content) if _is_image(part)]


def output_of(content: Any) -> str:
    return "\n".join(filter(None, (IMAGE if _is_image(part) else _text(part) for part in _parts(content))))


def joined(texts: Iterable[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())


def between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()


def _parts(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content]


def _text(part: Any) -> str:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    hidden = part.get("thought") or part.get("type") in ("tool_result", "thinking")
    return "" if hidden else text_at(part, "text")


def _is_image(part: Any) -> bool:
    if not isinstance(part, dict) or "text" in part:
        return False
    return "image" in text_at(part, "type").lower() + text_at(part, "mime") + text_at(
        part, "inlineData", "mimeType"
    )


def _image(part: Any) -> str:
    places = (("source", "data"), ("inlineData", "data"), ("image_url",), ("url",))
    return next(filter(None, (text_at(part, *place) for place in places)), "")
