import pytest

from tests.core.released.folder import VERSIONS, unpack
from tests.support.commands import succeeds


@pytest.fixture
def recorded(tmp_path):
    """The latest release's data folder, in `earlier/home`."""
    return unpack(VERSIONS[-1], tmp_path / "earlier")


@pytest.fixture
def saved(recorded, tmp_path):
    """A backup of it."""
    succeeds({"KANDEV_HOME": str(tmp_path / "earlier/home")}, "backup", tmp_path / "saved.zip")
    return tmp_path / "saved.zip"
