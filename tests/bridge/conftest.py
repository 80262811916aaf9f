import pytest

from tests.bridge.harness import Preview, Site


@pytest.fixture
def preview(page):
    page.set_viewport_size({"width": 800, "height": 640})
    page.set_default_timeout(15_000)
    with Site() as workbench, Site(workbench.origin) as site:
        yield Preview(page, workbench, site)
