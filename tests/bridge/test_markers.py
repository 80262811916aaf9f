import pytest
from playwright.sync_api import expect

FRUIT = "<ul><li>Apple<li>Pear<li>Plum</ul>"
NARROW = {"width": 500, "height": 640}
COVERS = """(target) => {
  const mark = document.querySelector("kandev-overlay")?.shadowRoot.querySelector(".mark");
  const [a, b] = [mark, target].map((each) => each?.getBoundingClientRect());
  return a && ["x", "y", "width", "height"].every((key) => Math.abs(a[key] - b[key]) < 1);
}"""


def project(preview, *captures):
    fields = ("kind", "selected_text", "text_anchor", "element_snapshot", "capture_rect")
    anchors = [
        {"id": f"item-{number}", "number": number} | {name: capture.get(name) for name in fields}
        for number, capture in enumerate(captures, 1)
    ]
    preview.call("project", anchors)
    return preview.next("markers")


def expect_mark_on(preview, selector):
    preview.frame.wait_for_function(COVERS, arg=preview.frame.locator(selector).element_handle())


def rewrite(preview, html):
    preview.frame.evaluate("(html) => (document.body.innerHTML = html)", html)


def test_a_marker_follows_scrolling_and_layout_and_hides_outside_its_pane(preview):
    preview.show(
        "<div id=pane style='margin-top:200px;height:200px;overflow:auto'>"
        "<p id=a style='margin:90px 0 900px'>A"
    )
    assert project(preview, preview.pick("#a")) == {"placed": ["item-1"], "missing": []}
    expect(preview.shape("badge")).to_have_text("1")
    for change in ("pane.scrollTop = 40", "pane.style.marginTop = '260px'"):
        preview.frame.evaluate(change)
        expect_mark_on(preview, "#a")
    preview.frame.evaluate("pane.scrollTop = 200")
    expect(preview.shape("badge")).to_be_hidden()

    preview.call("reveal", "item-1")
    expect_mark_on(preview, "#a")


def test_markers_of_every_kind_return_after_a_reload(preview):
    preview.show(f"<x-a><template shadowrootmode=open><i>Shaded</i></template></x-a>{FRUIT}")
    captures = [preview.pick("i"), preview.select("Plum")]
    preview.start("screenshot")
    preview.drag((50, 50), (150, 150))
    captures.append(preview.next("capture"))
    with preview.frame.expect_navigation():
        preview.call("navigate", "reload")
    preview.settle()
    assert project(preview, *captures)["placed"] == ["item-1", "item-2", "item-3"]
    expect_mark_on(preview, "i")

    project(preview)
    expect(preview.frame.locator("kandev-overlay")).to_have_count(0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<h1 class=title it>Helo</h1>", "<p>New</p><h1 class=title it>Hello</h1>"),
        ("<ul><li>Apple<li it>Pear<li>Plum</ul>", "<ul><li>Fig<li>Apple<li it>Pear</ul>"),
    ],
    ids=["reworded", "moved"],
)
def test_a_marker_finds_its_element_after_a_hot_reload(preview, before, after):
    preview.show(before)
    project(preview, preview.pick("[it]"))
    rewrite(preview, after)
    expect_mark_on(preview, "[it]")


def test_a_removed_element_leaves_its_rectangle_but_never_marks_its_neighbour(preview):
    preview.show(FRUIT)
    capture = preview.pick("li:nth-child(2)")
    rewrite(preview, "<ul style=margin-top:200px><li>Apple<li>Plum</ul>")
    assert project(preview, capture)["placed"] == ["item-1"]
    assert preview.shape("mark").bounding_box()["y"] == capture["capture_rect"]["y"]

    preview.page.set_viewport_size(NARROW)
    preview.next("markers", missing=["item-1"])
    rewrite(preview, FRUIT)
    preview.next("markers", placed=["item-1"])


def test_text_is_found_by_its_context_and_is_missing_once_it_is_gone(preview):
    preview.show("<p>Tea costs five pounds.</p><p>Cake costs five pounds a slice.</p>")
    project(preview, preview.select("five pounds", "p + p"))
    rewrite(
        preview,
        "<p>Tea costs five pounds.<p>Jam costs five pounds.<p>Cake costs <b>five\n pounds</b> a slice.",
    )
    expect_mark_on(preview, "b")
    rewrite(preview, "<p>Cake is free.")
    preview.next("markers", missing=["item-1"])


def test_an_anchor_that_makes_no_sense_is_missing(preview):
    preview.show(FRUIT)
    nonsense = {"kind": "element", "element_snapshot": {"tag": "li", "selector": "li:::"}}
    assert project(preview, nonsense, {"kind": "text"})["missing"] == ["item-1", "item-2"]


def test_a_badge_is_chosen_by_click_or_key_even_over_a_modal_dialog(preview):
    preview.show("<p id=a style='margin:50px;width:99px'>A</p><dialog id=ask onclick=close()></dialog>")
    capture = preview.pick("#a")
    project(preview, capture, capture)
    preview.shape("badge").first.press("Enter")
    preview.next("marker", id="item-1")

    preview.frame.evaluate("ask.showModal()")
    preview.page.mouse.click(*preview.centre(preview.shape("badge").last))
    preview.next("marker", id="item-2")
    expect(preview.frame.locator("#ask")).to_be_visible()


def test_markers_schedule_nothing_while_the_page_is_still(preview, page):
    page.clock.install()
    preview.show(FRUIT)
    project(preview, preview.select("Pear"))
    page.clock.run_for(2000)
    preview.frame.evaluate("""() => {
      window.scheduled = 0;
      for (const name of ["setTimeout", "requestAnimationFrame"]) {
        const schedule = window[name];
        window[name] = (...values) => (scheduled++, schedule(...values));
      }
    }""")
    page.clock.run_for(5000)
    assert preview.frame.evaluate("scheduled") == 0
    rewrite(preview, FRUIT)
    assert preview.frame.evaluate("scheduled") > 0
