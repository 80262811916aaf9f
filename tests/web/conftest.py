import pytest
from playwright.sync_api import expect

from tests.support.marking import open_preview


@pytest.fixture
def workbench(kandev, task, session, visit):
    """A desktop page on the task, with its hand-off session."""
    return visit(kandev, f"/tasks/{task.id}")


@pytest.fixture
def site(workspace):
    """Two linked pages in the workspace."""
    head = '<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title>'
    (workspace / "index.html").write_text(
        f'{head}\n<h1 id="title">Welcom</h1>\n<p id="pitch">Plants for every window.</p>\n'
        '<button id="buy">Buy</button> <a href="care.html">Care</a><div style="height: 3000px"></div>'
    )
    (workspace / "care.html").write_text(f'{head}<h1 id="care">Care guide</h1><a href="index.html">Shop</a>')
    return workspace


@pytest.fixture
def mark(task, session, site, visit):
    marking = open_preview(visit, task, path="index.html")
    expect(marking.app.locator("#title")).to_be_visible()
    return marking
