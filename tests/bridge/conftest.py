import pytest

from tests.bridge.harness import WINDOW, Preview, Site


@pytest.fixture(scope="module")
def sites():
    with Site() as workbench, Site(workbench.origin) as site:
        yield workbench, site


@pytest.fixture(scope="module")
def shared_page(browser):
    """Opening a page and filling its cache cost more than most of these tests do."""
    page = browser.new_page(viewport=WINDOW)
    yield page
    page.close()


@pytest.fixture
def preview(request, sites):
    """A test that names `page`, or that sets up the browser's context, gets a page of its own."""
    own = "page" in request.fixturenames or request.node.get_closest_marker("browser_context_args")
    page = request.getfixturevalue("page" if own else "shared_page")
    page.set_viewport_size(WINDOW)
    page.mouse.move(WINDOW["width"] - 1, WINDOW["height"] - 1)
    for site in sites:
        site.documents.clear()
        site.headers.clear()
    return Preview(page, *sites)
