import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kandev.rendering import diff, markdown


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(str(html))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("language", ["html", "jsx", "no-such-language", ""])
def test_fenced_code_stays_text_in_a_code_block(language):
    parsed = Parsed(markdown(f"```{language}\n<b onclick='x'>&amp;</b>\n```"))
    assert parsed.tags[:2] == ["pre", "code"]
    assert set(parsed.tags[2:]) == ({"span"} if language in ("html", "jsx") else set())
    assert parsed.text.strip() == "<b onclick='x'>&amp;</b>"


@pytest.mark.parametrize(
    "text", ["<file>a.py</file>", "<script>alert(1)</script>", "[note]: keep-this", "{{ 7 * 7 }}"]
)
def test_markup_and_definitions_are_shown_as_written(text):
    parsed = Parsed(markdown(text))
    assert (parsed.tags, parsed.text.strip()) == (["p"], text)


@given(
    st.lists(
        st.sampled_from(
            ["![a](http://x/i)", "[a](javascript:x)", "<img src=x>", "|a|\n|-:|\n", "```", "\n", '"']
        )
    )
)
def test_nothing_rendered_loads_runs_or_styles_anything(pieces):
    parsed = Parsed(markdown("".join(pieces)))
    assert "img" not in parsed.tags
    assert not [
        pair for pair in parsed.attributes if pair[0] in ("style", "src") or pair[1].startswith("javascript")
    ]


def test_a_diff_keeps_each_line_with_its_kind_and_depth():
    drawn = diff("--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n x = '''\n--- old\n+\t    <new>\n", "a.py")
    lines = re.findall(r'<span class="line (.*?)">(.*)', drawn.html)
    assert (drawn.added, drawn.removed) == (1, 1)
    assert [(kind, Parsed(html).text) for kind, html in lines] == [
        ("hunk", "@@ -1,2 +1,2 @@"),
        ("kept", "x = '''"),
        ("removed", "-- old"),
        ("added in-2", "\t    <new>"),
    ]
