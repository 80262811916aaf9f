"""Logged-in browser pages. A script error or a breach of the page's policy fails the test."""

import pytest
from playwright.sync_api import expect

from tests.support.client import TOKEN
from tests.support.firefox import launch_firefox

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "has_touch": True,
    "is_mobile": True,
    "device_scale_factor": 2,
}

expect.set_options(timeout=15_000)


def wait_until_live(page):
    expect(page.locator("#socket[data-live]")).to_be_attached()


@pytest.fixture
def engine():
    """`both_browsers` makes it Firefox too."""
    return "chromium"


@pytest.fixture(scope="session")
def firefox(playwright):
    with launch_firefox(playwright) as browser:
        yield browser


@pytest.fixture
def visit(request, engine, new_context):
    """`visit(client, path)` opens a page in a new browser, which has the options of `device`."""
    problems = []

    def open_page(client, path="/", device=DESKTOP):
        if engine == "firefox":
            context = request.getfixturevalue("firefox").new_context(**device)
            request.addfinalizer(context.close)
        else:
            context = new_context(**device)
        page = context.new_page()
        page.on("pageerror", lambda error: client.url in (error.stack or "") and problems.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.goto(f"{client.url}{path}{'&' if '?' in path else '?'}token={TOKEN}")
        if path.startswith("/tasks/"):
            wait_until_live(page)
        return page

    yield open_page
    assert problems == []


def button(scope, name):
    return scope.get_by_role("button", name=name)


def composer(page):
    return page.get_by_role("textbox", name="Message")


def send(page, text=""):
    composer(page).fill(text)
    page.get_by_role("button", name="Send", exact=True).click()


def refuse_once(page, pattern, *, after_it_arrived=False):
    """The next such request gets no answer, as on a bad network."""

    def lose(route):
        if after_it_arrived:
            route.fetch()
        route.abort()

    page.route(pattern, lose, times=1)
