"""Adds the bridge's script tag to a page, ahead of the page's own scripts."""

from collections.abc import AsyncIterator, Iterator
from html import escape
from itertools import takewhile

from kandev.previews.serving import markup, policy
from kandev.previews.serving.assets import PREFIX
from kandev.previews.serving.markup import Edit, Tag
from kandev.previews.serving.visits import PageVisit

BRIDGE = "bridge/boot.js"
MAX_HEAD_BYTES = 2 * 1024 * 1024
_OPENING = ("!doctype", "html", "head")
_IN_HEAD = {*_OPENING, "base", "link", "meta", "noscript", "script", "style", "title"}

# The scripts to add, each with the data attributes of its tag.
Scripts = dict[str, dict[str, str]]


async def into_stream(
    chunks: AsyncIterator[bytes], visit: PageVisit, charset: str | None, header_policy: str
) -> AsyncIterator[bytes]:
    """Holds back only the head, where a policy may stand; the rest flows as it comes."""
    start, text, codec = b"", "", "latin-1"
    async for chunk in chunks:
        start += chunk
        codec = markup.codec_of(start, charset)
        text = decoded(start, codec)
        if len(start) > MAX_HEAD_BYTES or not all(map(_is_in_head, markup.tags(text))):
            break
    # What a script fetches may be a fragment, or a whole page for a service worker to keep.
    if visit.navigates or any(tag.name in _OPENING for tag in _head(text)):
        undecoded = start[len(encoded(text, codec)) :]
        start = (
            encoded(markup.edited(text, edits(text, visit, {BRIDGE: {}}, header_policy)), codec) + undecoded
        )
    yield start
    async for chunk in chunks:
        yield chunk


def decoded(data: bytes, codec: str) -> str:
    whole_units = data if codec == "latin-1" else data[: len(data) // 2 * 2]
    return whole_units.decode(codec, "surrogatepass")


def encoded(text: str, codec: str) -> bytes:
    return text.encode(codec, "surrogatepass")


def edits(text: str, visit: PageVisit, scripts: Scripts, header_policy: str = "") -> Iterator[Edit]:
    head = _head(text)
    metas = dict(_policies(head))
    strict = policy.STRICT_DYNAMIC in " ".join([header_policy, *metas.values()]).lower()
    opening = [tag.end for tag in takewhile(lambda tag: tag.name in _OPENING, head)]
    place = opening[-1] if opening else markup.bom_length(text)
    yield place, place, "".join(_script(name, data, visit, strict) for name, data in scripts.items())
    for (start, end), content in metas.items():
        relaxed = _attribute("content", policy.relaxed(content, visit))
        yield start, end, f'<meta http-equiv="Content-Security-Policy"{relaxed}>'


def _head(text: str) -> list[Tag]:
    return list(takewhile(_is_in_head, markup.tags(text)))


def _is_in_head(tag: Tag) -> bool:
    return tag.name != "/head" and tag.name.removeprefix("/") in _IN_HEAD


def _policies(head: list[Tag]) -> Iterator[tuple[tuple[int, int], str]]:
    for tag in head:
        if (tag.attributes.get("http-equiv") or "").lower() == "content-security-policy":
            yield (tag.start, tag.end), tag.attributes.get("content") or ""


def _script(name: str, data: dict[str, str], visit: PageVisit, needs_nonce: bool) -> str:
    parent = {"parent": visit.parent_origin} if name == BRIDGE else {}
    attributes = [_attribute(f"data-kandev-{key}", value) for key, value in (parent | data).items()]
    nonce = _attribute("nonce", visit.port.lease) if needs_nonce else ""
    return f'<script src="{PREFIX}{name}"{"".join(attributes)}{nonce}></script>'


def _attribute(name: str, value: str) -> str:
    """In ASCII, which means the same whatever the page's encoding."""
    quoted = escape(value, quote=False).replace('"', "&quot;")
    return f' {name}="{quoted.encode("ascii", "xmlcharrefreplace").decode()}"'
