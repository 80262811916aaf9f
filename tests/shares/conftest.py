import pytest

from tests.support.github import github  # noqa: F401


@pytest.fixture(autouse=True)
def _never_the_real_github(github):  # noqa: F811
    pass
