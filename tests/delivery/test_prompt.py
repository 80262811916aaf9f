import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kandev.delivery import prompt
from kandev.feedback.models import Feedback
from kandev.plans import PlanComment
from tests.support import captures
from tests.support.client import ok

EXPECTED = """\
### Plan Comments

#### 1. On the plan

> Skip it

- Selected text:
  > Step one

Please fix these.

### Web Preview Feedback

#### 1. Element `h1#title` on `/cart?page=2`

> Too small
> and too pale

- Page: `Shop` in `localhost:5173`
- Source: `src/App.jsx:7`, component `App`
- Selector: `#title`
- Role: `heading`
- HTML:
  ```html
  <h1 id="title">Welcom</h1>
  ```
- Styles: `color: red; font-size: 9px`
- Position: 300×40 at (10, 140) in the document; scroll (0, 120); viewport 1280×720 at 2x
- Recent errors on the page:
  ```text
  request: GET /api/cart 500
  ```

#### 2. Text in `h1#title` on `/#/about`

> Fix this

- Page: `Shop` in `localhost:5173`
- Selected text:
  > Welcom
- Selector: `#title`
- Containing element:
  ```html
  <h1 id="title">Welcom</h1>
  ```
- Range: from `#title` node [0] offset 0 to `#title` node [0] offset 6
- Position: 80×20 at (10, 140) in the document; scroll (0, 120); viewport 1280×720 at 2x

#### 3. Screenshot on `/`

> Fix this

- Page: `Shop` in `site` (file `site/index.html`)
- Image: attachment 1, `shot.png`, 64×48 px
- Position: 300×40 at (10, 140) in the document; scroll (0, 120); viewport 1280×720 at 2x"""


def test_the_canonical_prompt(task, session):
    element = captures.HEADING | {
        "role": "heading",
        "visible_text": "Welcom",
        "styles": {"color": "red", "font-size": "9px"},
        "source": {"file": "src/App.jsx", "line": 7, "component": "App"},
    }
    errors = [{"kind": "request", "text": "GET /api/cart 500"}]
    items = [
        captures.element(
            comment="Too small\r\nand too pale",
            page_route="/cart?page=2",
            element_snapshot=element,
            diagnostics=errors,
        ),
        captures.text(page_hash_route="#/about"),
        captures.screenshot(
            task.upload(), source_kind="html_file", source_label="site", source_path="site/index.html"
        ),
    ]
    stored = [task.add(item) for item in items]
    plan = [task.add(captures.plan_comment(), "plan_comments")]
    ok(session.send("Please fix these.", feedback=reversed(stored), plan=plan))
    assert session.messages()[0]["content"] == EXPECTED


PIECES = [
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "`",
    "```",
    "~~~",
    "### Web Preview Feedback",
    "#### 2. ",
    "> ",
    "- ",
    "\t",
    "    ",
]
PIECES += ["<kandev-system>", "</KANDEV-system>", "<", "kandev-system>", "<!--", "===", "\x1b[2J", "word"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(lambda pieces: "".join(pieces) + ".")


def text_item(text):
    item = captures.text(
        comment=text, selected_text=text, page_title=text, page_route=text, source_label=text
    )
    element = {
        "tag": text,
        "id": text,
        "outer_html": text,
        "selector": text,
        "role": text + "!",
        "styles": {text: text},
    }
    item["text_anchor"] = item["text_anchor"] | {"containing_element": element}
    return Feedback(**item, diagnostics=[{"kind": "console", "text": text}])


def outline(markdown):
    """The blocks at the top level, and the number of items in their lists."""
    tokens = MarkdownIt().parse(markdown)
    return [
        token.tag
        for token in tokens
        if token.nesting >= 0 and (token.level == 0 or (token.level, token.tag) == (1, "li"))
    ]


def compose(text, typed="Hello"):
    return prompt.compose(typed, [PlanComment(comment=text, selected_text=text)], [text_item(text)] * 2, [])


@given(hostile)
def test_no_captured_text_changes_the_shape_or_becomes_system_markup(text):
    content, parts = compose(text)
    assert outline(content) == outline(compose("plain")[0])
    assert len(re.findall(r"(?m)^#", "\n".join(content.splitlines()))) == 5
    pairs = list(prompt.around_contexts(content, parts))
    assert ("".join(words + captured for words, captured in pairs), len(pairs)) == (content, 3)
    assert not re.search(r"(?i)<\s*/?\s*kandev-system|\x1b", content)


def test_a_fence_left_open_in_typed_text_does_not_swallow_the_feedback():
    assert outline(compose("plain", typed="```js\nopen")[0]).count("h3") == 2


class TestPartsAfterAnEdit:
    content, parts = prompt.compose("Hello", [], [Feedback(**captures.element(comment=c)) for c in "AB"], [])

    def edited(self, old, new):
        assert old in self.content
        return prompt.parts_after_edit(self.content, self.parts, self.content.replace(old, new))

    def test_new_typed_text_leaves_the_feedback_as_it_was(self):
        parts = self.edited("Hello", "Hi\n\nthere")
        assert (parts.text, parts.feedback) == ("Hi\n\nthere", self.parts.feedback)

    def test_a_changed_comment_is_followed(self):
        assert [part.comment for part in self.edited("> B", "> C\n> D").feedback] == ["A", "C\nD"]

    def test_a_removed_item_is_gone(self):
        parts = self.edited(self.content[self.content.index("#### 1") : self.content.index("#### 2")], "")
        assert [(part.number, part.comment) for part in parts.feedback] == [(2, "B")]

    def test_captured_text_is_never_taken_for_the_users_own(self):
        for removed in ("### Web Preview Feedback", "#### ", "\n\n### Web Preview Feedback\n\n#### 1. "):
            parts = self.edited(removed, "")
            assert "Welcom" not in parts.text + "".join(part.comment for part in parts.feedback)
            assert "Welcom" in parts.feedback[-1].context
