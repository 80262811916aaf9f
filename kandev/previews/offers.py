"""What a task's folder has that could be previewed."""

from dataclasses import dataclass
from pathlib import Path

from kandev.previews import workspace
from kandev.previews.dev_servers import commands, discovery
from kandev.tasks import get_task


@dataclass(frozen=True)
class Offers:
    servers: list[discovery.Listening]
    commands: list[str]
    pages: list[str]


def offers_for(task_id: str) -> Offers:
    folder = Path(get_task(task_id).workspace_path)
    return Offers(discovery.in_folder(folder), commands.suggestions(folder), workspace.offered_pages(folder))
