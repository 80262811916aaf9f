import os
import subprocess
import sys

import pytest

from kandev.core.leftovers import kept_only_with
from kandev.tasks import Task

DIE_IN_THE_BLOCK = """
import os, sys
from kandev.core.app import create_core_app
from kandev.core.leftovers import kept_only_with
from kandev.core.settings import settings
from kandev.tasks import Task

with create_core_app().app_context(), kept_only_with(Task, sys.argv[1], path := settings().home / "made"):
    path.touch()
    os._exit(0)
"""


@pytest.mark.parametrize("has_row", [True, False])
def test_after_a_crash_the_sweep_keeps_a_noted_file_only_with_its_row(kandev, task, home, has_row):
    command = [sys.executable, "-c", DIE_IN_THE_BLOCK, task.id if has_row else "gone"]
    subprocess.run(command, env=os.environ | kandev.environment, check=True)
    assert kandev.command("sweep").returncode == 0
    assert ((home / "made").exists(), list((home / "unsettled").iterdir())) == (has_row, [])


def test_the_sweep_leaves_a_file_that_is_still_being_written(app, kandev, home):
    with app.app_context(), kept_only_with(Task, "not-yet", home / "made"):
        (home / "made").touch()
        assert kandev.command("sweep").returncode == 0
        assert (home / "made").exists()
    assert not (home / "made").exists()
