"""Drives the preview pane as a person does."""

from playwright.sync_api import expect

from tests.support.client import eventually, ok
from tests.support.pages import DESKTOP


def show(visit, task, device=DESKTOP, **new):
    """Opens the workbench on a new preview, and returns the page and its frame."""
    preview = ok(task.request("POST", "/previews", new), 201)
    page = visit(task.client, f"/tasks/{task.id}?preview={preview['id']}", device)
    return page, frame_of(page)


def frame_of(page):
    return page.frame_locator("iframe[title=Preview]")


def address_bar(page):
    return page.get_by_label("Address", exact=True)


def type_address(page, text):
    address_bar(page).fill(text)
    address_bar(page).press("Enter")


def mark(page, task, element):
    """Captures the element with a comment, and returns the stored item."""
    before = len(task.pending()["items"])
    page.get_by_role("button", name="Annotate").click()
    page.get_by_role("button", name="Element", exact=True).click()
    expect(element).to_be_visible()
    prompt = page.locator("#mode-bar").get_attribute("data-element")
    box = element.bounding_box()

    # The mode's code loads on first use; the bar names the element once it is running.
    def hovered():
        page.mouse.move(box["x"] + 5, box["y"] + box["height"] / 2)
        page.mouse.move(box["x"] + 6, box["y"] + box["height"] / 2)
        return page.locator("#mode-status").text_content() != prompt

    eventually(hovered)
    page.mouse.down()
    page.mouse.up()
    page.get_by_role("textbox", name="Comment", exact=True).fill("Change this")
    page.get_by_role("button", name="Add", exact=True).click()
    return eventually(lambda: task.pending()["items"][before:])[0]


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def line_of(file, text):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)
