import json
import re
from itertools import product

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from kandev.conversations.shapes import Diff, Sent, SentFeedback
from kandev.core.settings import ROOT
from kandev.shares import files
from tests.shares.conversations import built, called, said

MARKUP = "<file> <script>alert(1)</script> <img src=x> ![pixel](//pixel.invalid/p.png)"


def rendered(*rows, **options):
    document = json.dumps(built(*rows, **options)[0]).encode()
    return {name: content.decode() for name, content in files.render(document).items()}


@pytest.fixture
def conversation():
    feedback = SentFeedback(1, f"Too wide {MARKUP}", "/cart", "h1#title", "")
    return rendered(
        said("", "user", data=Sent(f"First prompt {MARKUP}", [feedback]).stored()),
        *(called(title=f"Read {number}", output=f"output {number}") for number in range(5)),
        said(f"```python\nimport os\n```\n{'long' * 80}\n\n{MARKUP}"),
        called(
            name=MARKUP, args={MARKUP: MARKUP}, output=MARKUP, diffs=[Diff.between("a.py", "a", "def b(): 1")]
        ),
        said("Second prompt", "user"),
        title=f"Title {MARKUP}",
    )


@pytest.fixture
def shared_page(page, conversation, tmp_path):
    (file := tmp_path / "share.html").write_text(conversation["share.html"], encoding="utf-8")
    noise = []
    page.on("request", lambda request: request.url.startswith(file.as_uri()) or noise.append(request.url))
    page.on("console", lambda line: noise.append(line.text))
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(file.as_uri())
    yield page
    assert noise == []


def test_the_page_is_one_inert_file_in_which_text_stays_text(shared_page):
    page = shared_page
    assert page.locator("script, img, iframe, [style]").count() == 0
    assert "default-src 'none'" in page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute(
        "content"
    )
    for place in ("h1", ".feedback-card", "#m1 .prose", "#m7", "#m8 summary", "#m8 dt", "#m8 .output"):
        expect(page.locator(place)).to_contain_text("<file> <script>alert(1)</script> <img src=x>")
    assert page.evaluate(
        "[...document.querySelectorAll('use')].every(use => document.querySelector(use.href.baseVal))"
    )
    expect(page.locator("pre .t-kn")).to_have_text("import")
    expect(page.locator(".diff .line.added .t-k")).to_have_text("def")


def test_the_page_has_an_outline_permalinks_and_folds_that_open_in_print(shared_page):
    page = shared_page
    page.get_by_role("navigation").get_by_role("link", name="Second prompt").click()
    expect(page.locator(":target")).to_contain_text("Second prompt")
    page.get_by_role("link", name="Link to message 7").click()
    expect(page.locator(":target")).to_contain_text("import os")
    expect(page.get_by_text("5 tool calls")).to_be_visible()
    output = page.get_by_text("output 3")
    assert not output.evaluate("element => element.checkVisibility()")
    page.emulate_media(media="print")
    assert output.evaluate("element => element.checkVisibility()")


def test_the_page_is_accessible_in_both_schemes_and_fits_a_small_phone(shared_page):
    page, backgrounds = shared_page, set()
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for scheme, width in product(("light", "dark"), (1440, 320)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("async () => (await axe.run()).violations.map(each => each.nodes[0].html)") == []
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_control_characters_are_shown_and_drive_no_terminal():
    text = "a\x1b[2Jb\x07\x9b\0"
    written = rendered(said(text), called(title=text, output=text, args={text: text}), title=text)
    assert "a␛[2Jb␇\ufffd" in written["README.md"]
    for name in ("share.html", "README.md"):
        assert not re.search(r"[\0\x07\x1b\x9b]", written[name])


def test_the_readme_holds_no_html_and_no_image(conversation):
    html = MarkdownIt().render(conversation["README.md"])
    assert not [tag for tag in ("<file", "<script", "<img") if tag in html]
    assert html.count("&lt;file&gt;") == 5


def test_the_readme_leaves_code_as_it_is_and_ends_an_open_fence():
    readme = rendered(said("Use `<b>`:\n\n```html\n<i>"), said("Thanks", "user"))["README.md"]
    html = MarkdownIt().render(readme)
    assert "<code>&lt;b&gt;</code>" in html
    assert '<code class="language-html">&lt;i&gt;\n</code>' in html
    assert "<h2>User</h2>" in html
