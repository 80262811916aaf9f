import pytest

from tests.bridge.harness import WINDOW, Preview, Site


@pytest.fixture
def preview(page):
    page.set_viewport_size(WINDOW)
    page.set_default_timeout(4_000)
    with Site() as workbench, Site(workbench.origin) as site:
        yield Preview(page, workbench, site)
