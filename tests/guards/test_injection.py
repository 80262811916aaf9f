"""The script injector, on generated pages."""

from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kandev.previews.serving import injection, markup

VISIT = SimpleNamespace(navigates=True, parent_origin="http://localhost:1")
TAG = '<script src="/__kandev/bridge/boot.js" data-kandev-parent="http://localhost:1"></script>'
PIECES = [
    *"<>/!?-=\"' \n\r\0é\ufeff",
    *("<!--", "-->", "--!>", "<!doctype html>", "<![CDATA[", "]]>", "<html", "<head", "</head>", "<body>"),
    *(
        "<script>",
        "</script>",
        "</SCRIPT ",
        "<title>",
        "</title>",
        "<meta",
        " content=",
        "&#",
        "<p>",
        "x" * 700,
    ),
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def result_of(coroutine):
    """Nothing here waits, and Playwright may hold this thread's event loop."""
    with pytest.raises(StopIteration) as end:
        coroutine.send(None)
    return end.value.value


def proxied(data, cuts=()):
    async def chunks():
        places = sorted({0, len(data), *(cut % (len(data) + 1) for cut in cuts)})
        for start, end in pairwise(places):
            yield data[start:end]

    async def run():
        head, beyond = await injection.read_head(stream := chunks(), None)
        start = injection.with_scripts(head, VISIT, {injection.BRIDGE: {}}, None, "")
        return b"".join([start, beyond, *[chunk async for chunk in stream]])

    return result_of(run())


@settings(max_examples=400)
@given(soup, st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]), st.lists(st.integers(0), max_size=6))
def test_any_page_gains_one_tag_and_keeps_every_byte_however_it_arrives(text, codec, cuts):
    data = (text if codec == "utf-8" else f"\ufeff{text}").encode(codec)
    page = proxied(data)
    assert page.count(TAG.encode(codec)) == 1
    assert page.replace(TAG.encode(codec), b"") == data
    assert proxied(data, cuts) == page


@given(st.binary(max_size=200))
def test_any_bytes_pass(data):
    assert proxied(data).replace(TAG.encode(markup.codec_of(data)), b"") == data


def test_the_browser_runs_the_tag_first_and_sees_the_same_document(browser):
    pages = []

    @settings(max_examples=400)
    @given(soup)
    def collect(text):
        pages.append([text.removeprefix("\ufeff"), proxied(text.encode()).decode().removeprefix("\ufeff")])

    collect()
    differing = """(pages) => pages.filter((pair) => {
      const [plain, bridged] = pair.map((text) => new DOMParser().parseFromString(text, "text/html"));
      const first = bridged.querySelector("script");
      if (!first?.dataset.kandevParent) return true;
      return plain.compatMode !== bridged.compatMode || plain.body.innerHTML !== bridged.body.innerHTML;
    })"""
    with browser.new_page() as blank:
        assert blank.evaluate(differing, pages) == []


def test_a_head_that_never_ends_is_let_go_at_the_limit():
    """These take minutes where a parser reads what is unfinished again and again."""
    for unit in (b"<a", b"<a b='", b"<!--", b"</", b"<?", b"<meta a=b ", b"<script></scrip"):

        async def endless(unit=unit):
            while True:
                yield unit * 20_000

        head, _beyond = result_of(injection.read_head(endless(), None))
        assert len(head) == injection.MAX_HEAD_BYTES, unit
