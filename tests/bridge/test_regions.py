import pytest
from playwright.sync_api import expect

from tests.bridge.fidelity import CASES, photograph, score

QUICK = {"canvas", "fonts", "form", "frame", "panes", "shadow", "sticky-dialog", "svg"}
RED = "<body style='margin:0;height:3000px;background:red'>"
NOISE = """<canvas id=noise width=400 height=400></canvas><script>
const pixels = new ImageData(400, 400);
pixels.data.forEach((_, index) => (pixels.data[index] = Math.random() * 256));
noise.getContext("2d").putImageData(pixels, 0, 0);
</script>"""
STYLED_SLIDER = """<style>input { appearance: none; --tone: red; margin: 40px;
  &::-webkit-slider-thumb { appearance: none; width: 4rem; height: 4rem; background: var(--tone) } }
</style><input type=range>"""
SERVED_FONT = "<link rel=stylesheet href=OTHER/font.css><p style='font:50px L'>Fresh bread"
FONT_SHEET = "@font-face { font-family: L; src: url(fonts/lobster-latin-400-normal.woff2) }"
WEBGL = """<canvas id=scene></canvas><script>
const gl = scene.getContext("webgl");
gl.clearColor(0, 0.5, 1, 1);
(function draw() { gl.clear(gl.COLOR_BUFFER_BIT); requestAnimationFrame(draw); })();
</script>"""


def shoot(preview, start=(10, 10), end=(410, 410)):
    preview.start("screenshot")
    preview.drag(start, end)
    return preview.next("capture")


def box(capture):
    return [capture["capture_rect"][key] for key in ("x", "y", "width", "height")]


@pytest.mark.parametrize(
    "case", [case if case in QUICK else pytest.param(case, marks=pytest.mark.slow) for case in CASES]
)
def test_a_screenshot_is_what_the_browser_showed(preview, engine, case):
    # Firefox draws no native control in an image, so those are imitated.
    assert score(*photograph(preview, case)) >= (85 if (engine, case) == ("firefox", "form") else 95)


@pytest.mark.browser_context_args(device_scale_factor=2)
@pytest.mark.parametrize("case", ["tailwind", pytest.param("sticky-dialog", marks=pytest.mark.slow)])
def test_a_screenshot_keeps_a_dense_screens_pixels(preview, case):
    truth, taken = photograph(preview, case)
    assert taken.size == (1520, 960)
    assert score(truth, taken) >= 95


@pytest.mark.parametrize("html", [STYLED_SLIDER, SERVED_FONT, WEBGL], ids=["slider", "font service", "WebGL"])
def test_what_computed_styles_do_not_tell_is_drawn_too(preview, engine, html):
    if (engine, html) == ("firefox", WEBGL):
        pytest.skip("Firefox has no WebGL without a display")
    preview.workbench.headers["Access-Control-Allow-Origin"] = "*"
    preview.workbench.documents["/font.css"] = FONT_SHEET
    region = "<script>RECT = { x: 0, y: 0, width: 400, height: 200 }</script>"
    preview.site.documents["/extra.html"] = f"<!doctype html>{html}{region}".replace(
        "OTHER", preview.workbench.origin
    )
    assert score(*photograph(preview, "extra")) >= 95


def test_a_drag_in_any_direction_gives_the_region_without_the_bridges_own_drawing(preview):
    preview.show(RED)
    preview.frame.evaluate("scrollTo(0, 500)")
    marked = {
        "id": "a",
        "number": 1,
        "kind": "element",
        "element_snapshot": {"tag": "body", "selector": "body"},
    }
    preview.call("project", [marked])
    capture = shoot(preview, (300, 200), (100, 50))
    assert preview.image().convert("RGB").getcolors() == [(200 * 150, (255, 0, 0))]
    assert box(capture) == [100, 50, 200, 150]
    assert (capture["capture_rect"]["document_y"], capture["width"], capture["height"]) == (550, 200, 150)
    preview.next("rendering")


@pytest.mark.browser_context_args(has_touch=True)
def test_a_finger_drags_a_region_and_afterwards_scrolls_again(preview):
    preview.show(f"{RED}<div style='height:500px;overflow:auto'><p style=height:900px></div>")
    preview.start("screenshot")
    preview.swipe((300, 400), (100, 100))
    assert box(preview.next("capture")) == [100, 100, 200, 300]
    preview.swipe((300, 400), (300, 100))
    preview.frame.wait_for_function("document.querySelector('div').scrollTop > 0")


def test_arrows_move_the_region_and_with_shift_resize_it(preview):
    preview.show("Short")
    preview.start("screenshot")
    preview.press("ArrowRight", "ArrowUp", "Shift+ArrowLeft", "Shift+ArrowDown", "Enter")
    assert box(preview.next("capture")) == [216, 134, 384, 316]


def test_a_click_is_too_small_and_the_mode_goes_on(preview):
    preview.show(RED)
    preview.start("screenshot")
    preview.page.mouse.click(50, 50)
    preview.next("failed", reason="region-too-small")
    preview.drag((50, 50), (90, 630))
    assert box(preview.next("capture")) == [50, 50, 40, 550]


@pytest.mark.parametrize(
    "opener",
    ["menu.showPopover()", "ask.append(menu); ask.showModal(); menu.showPopover()"],
    ids=["alone", "in a dialog"],
)
def test_dragging_around_a_popover_leaves_it_open_and_in_the_picture(preview, opener):
    preview.show(
        "<dialog id=ask closedby=any></dialog><p id=menu popover style='padding:50px;background:blue'>"
    )
    preview.frame.evaluate(opener)
    shoot(preview, (200, 100), (600, 500))
    assert preview.image().convert("RGB").getpixel((200, 200)) == (0, 0, 255)
    expect(preview.frame.locator("#menu")).to_be_visible()


def test_slotted_text_and_gradients_keep_their_colours_far_from_the_corner(preview):
    preview.show("""<svg height=0><linearGradient id=g><stop style=stop-color:lime /></linearGradient></svg>
      <div style="position:absolute;left:500px;top:400px;font-size:90px;color:red">
      <x-a><template shadowrootmode=open><slot></slot></template>█</x-a>
      <svg width=50 height=50><rect width=50 height=50 fill=url(#g) /></svg></div>""")
    shoot(preview, (490, 390), (790, 590))
    assert {(255, 0, 0), (0, 255, 0)} <= {
        colour for _, colour in preview.image().convert("RGB").getcolors(9999)
    }


def test_a_revealed_password_is_not_in_the_picture(preview):
    preview.show("<input name=password style=font-size:40px>")
    pictures = []
    for password in ("hunter2", "letmein", ""):
        preview.frame.locator("input").evaluate("(input, value) => (input.value = value)", password)
        shoot(preview, (400, 100), (0, 0))
        pictures.append(preview.image().tobytes())
    assert pictures[0] == pictures[1] != pictures[2]


def test_an_image_that_another_origin_withholds_is_hatched(preview):
    preview.show(f"<img src={preview.workbench.origin}/tile.svg width=500>")
    capture = shoot(preview)
    assert preview.image().convert("RGB").getpixel((99, 99))[0] in range(0xCC, 0xDE)
    assert capture["diagnostics"] == []


def test_a_picture_is_made_smaller_to_fit_the_limits(preview):
    preview.show(NOISE, screenshot_pixels=10_000)
    assert shoot(preview)["width"] == 100
    preview.show(NOISE, screenshot_bytes=200_000)
    assert shoot(preview)["width"] < 400
    preview.show(NOISE, screenshot_bytes=500)
    preview.start("screenshot")
    preview.drag((10, 10), (410, 410))
    preview.next("failed", reason="too-large")


def test_a_rendering_that_fails_says_so(preview):
    preview.site.headers["Content-Security-Policy"] = "img-src 'none'"
    preview.show("Words")
    preview.start("screenshot")
    preview.drag((10, 10), (200, 200))
    preview.next("failed", reason="render-failed")
    assert preview.seen("capture") == []
