import pytest


@pytest.fixture(autouse=True)
def _never_the_real_github(github):
    pass
