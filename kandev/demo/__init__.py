"""A task on a copy of a small sample site, which has a few flaws to mark."""

import shutil
from pathlib import Path

from kandev.agents.presets import default_agent, start_session
from kandev.core.database import new_id
from kandev.core.languages import gettext as _
from kandev.core.settings import settings
from kandev.lifecycle import NewTask, create_task
from kandev.previews.registry import NewPreview, open_preview


def create_demo_task() -> tuple[str, str]:
    """Returns the ids of the task and of its preview."""
    folder = settings().home / "demos" / f"fernhill-{new_id()[:8]}"
    shutil.copytree(Path(__file__).with_name("site"), folder, copy_function=shutil.copyfile)
    task = create_task(NewTask(path=str(folder), title=_("Polish the Fernhill site")))
    start_session(task.id, default_agent().id)
    return task.id, open_preview(task.id, NewPreview(path="index.html")).id
