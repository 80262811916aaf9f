import pytest

from tests.bridge.harness import WINDOW, Preview, Site
from tests.support.firefox import FIREFOX


@pytest.fixture(params=["chromium", FIREFOX])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def sites():
    with Site() as workbench, Site(workbench.origin) as site:
        yield workbench, site


@pytest.fixture(scope="session")
def shared_pages():
    """One for each browser and kind of screen, because opening a page costs more than most of these tests do."""
    return {}


@pytest.fixture
def preview(request, engine, sites, shared_pages):
    """A test that names `page` gets a page of its own, in Chromium."""
    marker = request.node.get_closest_marker("browser_context_args")
    screen = marker.kwargs if marker else {}
    own = "page" in request.fixturenames
    if engine == "firefox" and (own or screen.get("has_touch")):
        pytest.skip("needs Chromium's developer tools")
    if not own and (key := (engine, *screen.items())) not in shared_pages:
        browser = request.getfixturevalue("firefox" if engine == "firefox" else "browser")
        shared_pages[key] = browser.new_page(viewport=WINDOW, **screen)
    page = request.getfixturevalue("page") if own else shared_pages[key]
    page.bring_to_front()
    page.set_viewport_size(WINDOW)
    page.mouse.move(WINDOW["width"] - 1, WINDOW["height"] - 1)
    for site in sites:
        site.documents.clear()
        site.headers.clear()
    return Preview(page, *sites)
