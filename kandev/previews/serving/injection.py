"""Adds the bridge's script tag to a page, ahead of the page's own scripts."""

from collections.abc import AsyncIterator, Iterator
from html import escape
from itertools import takewhile

from kandev.core.schemas import KIB, MIB
from kandev.previews.serving import markup, policy
from kandev.previews.serving.assets import PREFIX
from kandev.previews.serving.markup import Edit, Tag
from kandev.previews.serving.visits import PageVisit

BRIDGE = "bridge/boot.js"
_LINKS = "js/previews/framed/links.js"
MAX_HEAD_BYTES = 2 * MIB
_OPENING = ("!doctype", "html", "head")
_IN_HEAD = {*_OPENING, "base", "link", "meta", "noscript", "script", "style", "title"}

# The scripts to add, each with the data attributes of its tag.
Scripts = dict[str, dict[str, str]]


async def read_head(chunks: AsyncIterator[bytes], charset: str | None) -> tuple[bytes, memoryview]:
    """Little more than the head, where a policy may stand, and what has arrived beyond that, uncopied."""
    data, last_start, size = b"", 0, 2 * KIB
    async for chunk in chunks:
        data += chunk
        codec = markup.codec_of(data, charset)
        # Fewer bytes could be half of a byte order mark.
        while len(data) > 2:
            text = decoded(data[:size], codec)
            for tag in markup.tags(text, last_start):
                last_start = tag.start
                if not _is_in_head(tag):
                    return _split(data, size)
            if size > len(data):
                break
            if size >= MAX_HEAD_BYTES:
                return _split(data, size)
            size *= 4
    return _split(data, len(data))


def _split(data: bytes, size: int) -> tuple[bytes, memoryview]:
    return data[:size], memoryview(data)[size:]


def scripts_for(app: str, head: bytes, beyond: memoryview) -> Scripts:
    names_itself = app.encode() in head + beyond[: 64 * KIB]
    return {BRIDGE: {}, _LINKS: {"app": app}} if names_itself else {BRIDGE: {}}


def with_scripts(
    start: bytes, visit: PageVisit, scripts: Scripts, charset: str | None, header_policy: str
) -> bytes:
    """`start` is an answer's beginning, at least through its head."""
    codec = markup.codec_of(start, charset)
    text = decoded(start, codec)
    # What a script fetches may be a fragment, or a whole page for a service worker to keep.
    if not visit.navigates and not any(tag.name in _OPENING for tag in _head(text)):
        return start
    page = markup.edited(text, edits(text, visit, scripts, header_policy))
    return encoded(page, codec) + start[len(encoded(text, codec)) :]


def decoded(data: bytes, codec: str) -> str:
    whole_units = data if codec == "latin-1" else data[: len(data) // 2 * 2]
    return whole_units.decode(codec, "surrogatepass")


def encoded(text: str, codec: str) -> bytes:
    return text.encode(codec, "surrogatepass")


def edits(text: str, visit: PageVisit, scripts: Scripts, header_policy: str = "") -> Iterator[Edit]:
    head = _head(text)
    metas = dict(_policies(head, text))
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


def _policies(head: list[Tag], text: str) -> Iterator[tuple[tuple[int, int], str]]:
    for tag in head:
        attributes = tag.attributes(text) if tag.name == "meta" else {}
        if attributes.get("http-equiv", "").lower() == "content-security-policy":
            yield (tag.start, tag.end), attributes.get("content", "")


def _script(name: str, data: dict[str, str], visit: PageVisit, needs_nonce: bool) -> str:
    parent = {"parent": visit.parent_origin} if name == BRIDGE else {}
    attributes = [_attribute(f"data-kandev-{key}", value) for key, value in (parent | data).items()]
    nonce = _attribute("nonce", visit.port.lease) if needs_nonce else ""
    return f'<script src="{PREFIX}{name}"{"".join(attributes)}{nonce}></script>'


def _attribute(name: str, value: str) -> str:
    """In ASCII, which means the same whatever the page's encoding."""
    quoted = escape(value, quote=False).replace('"', "&quot;")
    return f' {name}="{quoted.encode("ascii", "xmlcharrefreplace").decode()}"'
