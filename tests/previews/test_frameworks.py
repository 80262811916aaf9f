"""Real apps, unchanged, through the real workbench."""

from playwright.sync_api import expect

from tests.previews.workbench import address_bar, edit, frame_of, line_of, mark, show, type_address


def test_vite_with_react(visit, task, workspace, vite_react):
    page, frame = show(visit, task, url=vite_react)
    frame.locator("#buy").click()
    edit(workspace / "src/App.jsx", "Welcom to", "Welcome to")
    expect(frame.locator("#title")).to_have_text("Welcome to the shop")
    expect(frame.locator("#buy")).to_have_text("Bought 1")
    frame.get_by_role("link", name="Cart").click()
    expect(address_bar(page)).to_have_value(vite_react[7:] + "/cart")
    print(mark(page, task, frame.locator("#cart")))


def test_file(visit, task, workspace):
    (workspace / "index.html").write_text("<!doctype html>\n<title>x</title>\n<h1>Hi</h1>")
    page = visit(task.client, f"/tasks/{task.id}")
    page.get_by_role("button", name="index.html").click()
    frame = frame_of(page)
    expect(frame.locator("h1")).to_have_text("Hi")
    edit(workspace / "index.html", "Hi", "Ho")
    expect(frame.locator("h1")).to_have_text("Ho")
    print(mark(page, task, frame.locator("h1")))
