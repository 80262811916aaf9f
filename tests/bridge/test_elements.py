import json

import pytest
from playwright.sync_api import expect

touch = pytest.mark.browser_context_args(has_touch=True)

RECORD = """<script>
window.heard = [];
for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "touchend", "keydown"])
  addEventListener(type, () => heard.push(type), true);
</script>"""
LIST = "<ul id=list><li id=one>One<li hidden>Hidden<li id=two>Two</ul>"


def test_hovering_outlines_and_names_what_a_click_then_captures(preview):
    preview.show(
        "<title>Shop</title><body style='margin:0;height:2000px'>"
        "<button id=buy class='big red' aria-label='Buy it' role=link"
        " style='position:absolute;left:30px;top:340px;width:90px;height:40px;color:red'>Buy  now</button>"
    )
    preview.frame.evaluate("scrollTo(0, 300)")
    preview.start("element")
    preview.page.mouse.move(50, 50)

    preview.next("candidate", label="button#buy.big.red")
    expect(preview.shape("label")).to_have_text("button#buy.big.red")
    assert preview.shape("outline").bounding_box() == {"x": 30, "y": 40, "width": 90, "height": 40}

    preview.page.mouse.click(50, 50)
    capture = preview.next("capture", kind="element", page_route="/", page_title="Shop")
    snapshot = capture["element_snapshot"]
    described = [snapshot[key] for key in ("selector", "classes", "role", "accessible_label", "visible_text")]
    assert described == ["#buy", ["big", "red"], "link", "Buy it", "Buy now"]
    assert snapshot["styles"]["color"] == "rgb(255, 0, 0)"
    assert "transform" not in snapshot["styles"]
    assert (capture["capture_rect"]["y"], capture["capture_rect"]["document_y"]) == (40, 340)


def test_the_page_hears_nothing_of_a_pick_and_works_again_after_it(preview):
    preview.show(f"{RECORD}<input type=checkbox>")
    preview.pick("input")
    assert preview.frame.evaluate("heard") == []
    expect(preview.frame.locator("input")).not_to_be_checked()
    expect(preview.frame.locator("kandev-overlay")).to_have_count(0)

    preview.page.mouse.click(*preview.centre("input"))
    expect(preview.frame.locator("input")).to_be_checked()


@touch
def test_a_finger_sees_the_outline_on_press_and_captures_on_release(preview):
    preview.show(f"{RECORD}<a href=/away>Away</a>")
    preview.start("element")
    preview.touch("Start", *preview.centre("a"))
    expect(preview.shape("label")).to_have_text("a")
    assert preview.seen("capture") == []

    preview.touch("End")
    assert preview.next("capture")["element_snapshot"]["tag"] == "a"
    preview.settle()
    assert preview.frame.evaluate("heard") == []


@touch
@pytest.mark.parametrize("mode", ["element", "text"])
def test_a_swipe_scrolls_and_captures_nothing(preview, mode):
    preview.show("<p style='height:3000px'>Tall")
    preview.start(mode)
    preview.swipe((200, 500), (200, 100))
    preview.frame.wait_for_function("scrollY > 100")
    preview.settle()
    assert preview.seen("capture") == []


def test_tab_and_enter_capture_without_activating(preview):
    preview.show("<button>One</button><button id=two onclick='document.title = 1'>Two</button>")
    preview.start("element")
    preview.press("Tab", "Tab", "Enter")
    assert preview.next("capture")["element_snapshot"]["id"] == "two"
    assert preview.frame.title() == ""


def test_arrow_keys_walk_the_visible_tree_and_a_click_takes_where_they_led(preview):
    preview.show(LIST)
    preview.start("element")
    preview.page.mouse.move(*preview.centre("#one"))
    preview.next("candidate", label="li#one")
    for key, label in [("Right", "li#two"), ("Left", "li#one"), ("Up", "ul#list"), ("Down", "li#one")]:
        preview.press(f"Arrow{key}")
        preview.next("candidate", label=label)
    preview.press("ArrowUp")
    preview.page.mouse.click(*preview.centre("#one"))
    assert preview.next("capture")["element_snapshot"]["id"] == "list"


def test_the_shortcut_marks_a_menu_that_is_open_only_under_the_pointer(preview):
    preview.show(
        "<style>nav:not(:hover) a { display: none }</style><nav>Menu <a id=item href=/>Item</a></nav>"
    )
    preview.frame.locator("nav").click()
    preview.frame.locator("#item").hover()
    preview.press("Alt+Shift+KeyE")
    preview.next("shortcut", key="E")
    preview.start("element")
    preview.next("candidate", label="a#item")
    preview.call("confirm")
    assert preview.next("capture")["element_snapshot"]["visible_text"] == "Item"


@pytest.mark.parametrize(
    ("html", "opener"),
    [
        ("<div id=menu popover><button>Item</button></div>", "menu.showPopover()"),
        ("<dialog id=menu closedby=any><button>Item</button></dialog>", "menu.showModal()"),
        (
            "<div id=menu><button>Item</button></div>",
            "menu.firstChild.focus(); onblur = menu.firstChild.onblur = onpointerdown = () => menu.remove()",
        ),
    ],
    ids=["popover", "dialog", "scripted"],
)
def test_an_open_menu_survives_going_to_the_workbench_and_picking_in_it(preview, html, opener):
    preview.show(html)
    preview.page.locator("iframe").focus()

    preview.frame.evaluate(f"() => {{ {opener} }}")
    preview.page.get_by_text("Annotate").click()
    expect(preview.frame.locator("#menu")).to_be_visible()

    assert preview.pick("#menu button")["element_snapshot"]["visible_text"] == "Item"
    expect(preview.frame.locator("#menu")).to_be_visible()


def test_a_field_still_hears_of_losing_the_focus_within_the_page(preview):
    preview.show("<input onblur='document.title = `left`'>")
    preview.frame.locator("input").evaluate("(input) => { input.focus(); input.blur(); }")
    preview.next("page", title="left")


def test_disabled_buttons_can_be_picked(preview):
    preview.show("<button id=a disabled>A</button><button id=b disabled style=pointer-events:none>B</button>")
    assert [preview.pick(name)["element_snapshot"]["selector"] for name in ("#a", "#b")] == ["#a", "#b"]


def test_picking_reaches_into_a_scaled_frame_and_its_shadow_roots(preview):
    preview.site.documents["/story"] = (
        "<x-card><template shadowrootmode=open><div><div>Deep</div></div></template></x-card>"
    )
    preview.show("<iframe src=/story style='margin:90px;padding:7px;scale:1.5'></iframe>")
    capture = preview.pick(preview.frame.frame_locator("iframe").get_by_text("Deep"))
    assert capture["element_snapshot"]["selector"] == "iframe >>> x-card >>> div > div"
    frame = preview.frame.locator("iframe").bounding_box()
    assert capture["capture_rect"]["x"] == pytest.approx(frame["x"] + (2 + 7 + 8) * 1.5)
    assert capture["capture_rect"]["width"] == pytest.approx(284 * 1.5)

    preview.start("element")
    preview.page.mouse.move(capture["capture_rect"]["x"] + 9, capture["capture_rect"]["y"] + 9)
    preview.press("ArrowUp", "Enter")
    assert preview.next("capture")["element_snapshot"]["selector"].endswith(">>> :host > :nth-child(1)")


def test_a_frame_of_another_origin_is_picked_whole(preview):
    preview.show(f"<iframe id=ad src={preview.workbench.origin}/short.html></iframe>")
    assert preview.pick("#ad")["element_snapshot"]["selector"] == "#ad"


def test_the_outline_fits_under_zoom_and_transforms(preview):
    preview.show("<html style='zoom:1.5;translate:20px 10px'><p style='width:99px;rotate:9deg'>Hi")
    preview.start("element")
    preview.page.mouse.move(*preview.centre("p"))
    expect(preview.shape("label")).to_have_text("p")
    wanted = preview.frame.locator("p").bounding_box()
    assert preview.shape("outline").bounding_box() == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize("mode", ["element", "text", "screenshot"])
def test_escape_ends_the_mode_and_leaves_the_page_as_it_was(preview, mode):
    preview.show("<dialog id=ask><button>OK</button></dialog><script>ask.showModal()</script>")
    before = preview.frame.content()
    preview.start(mode)
    preview.press("ArrowUp", "Escape")
    preview.next("cancelled")
    assert preview.frame.content() == before
    assert preview.frame.evaluate("document.adoptedStyleSheets.length") == 0


def test_cancelling_changing_mode_and_changing_route_each_drop_the_outline(preview):
    preview.show(LIST)
    endings = [
        lambda: preview.call("cancel"),
        lambda: preview.call("start", "text"),
        lambda: preview.frame.evaluate("history.pushState(null, '', '/next')"),
    ]
    for end in endings:
        preview.start("element")
        preview.press("ArrowDown", "ArrowDown")
        expect(preview.shape("outline")).to_be_visible()
        end()
        expect(preview.shape("outline")).to_be_hidden()


def test_credentials_never_enter_a_capture(preview):
    preview.show("""<form style="padding:40px" action="/in?next=/cart&access_token=SECRET1"
        data-api-key=SECRET2 hx-headers='{"X-CSRFToken": "SECRET3"}'>
      <input type=password value=SECRET4><input type=hidden name=state value=SECRET5>
      <input name=password value=SECRET6><textarea name=client_secret>SECRET7</textarea>
      <a href="ftp://me:SECRET8@files.test/?key=SECRET9">Open /reset?token=SECRET10</a>
      <input name=author value=Ada><script>const key = "SECRET11"</script></form>
      <script>console.error("Refused: Bearer SECRET12SECRET"); fetch("/gone?q=SECRET13")</script>""")
    preview.start("element")
    preview.page.mouse.click(20, 20)
    capture = preview.next("capture")
    assert "SECRET" not in json.dumps(capture)
    assert 'value="Ada"' in capture["element_snapshot"]["outer_html"]
    assert "next=/cart" in capture["element_snapshot"]["outer_html"]


def test_a_huge_or_malformed_element_is_cut_to_what_the_server_stores(preview):
    preview.show(f"<main style=padding:40px title={'t' * 9000}>{'<p><b>😀😀😀</b></p>' * 2000}</main>")
    preview.frame.evaluate("document.querySelector('main').prepend('\\0\\ud800')")
    preview.start("element")
    preview.page.mouse.click(20, 20)
    snapshot = preview.next("capture")["element_snapshot"]
    assert len(snapshot["outer_html"]) < 4500
    assert snapshot["outer_html"].endswith("…</main>")
    assert snapshot["visible_text"].startswith("\ufffd 😀")


def test_a_test_id_is_preferred_and_a_generated_id_is_not_used(preview):
    preview.show("<p id=a data-testid=total>1</p><p id=radix-:r1: class=price>2</p>")
    selectors = [preview.pick(name)["element_snapshot"]["selector"] for name in ("#a", ".price")]
    assert selectors == ['[data-testid="total"]', ".price"]
