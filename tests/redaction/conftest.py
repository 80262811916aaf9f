from functools import partial

import pytest

from kandev.redaction import Redactor


@pytest.fixture(scope="session")
def redactor(pytestconfig):
    """Builds redactors whose compiled rules outlive the run, since compiling them takes seconds."""
    folder = pytestconfig.cache.mkdir("redaction")
    return partial(Redactor, cache_dir=folder)
