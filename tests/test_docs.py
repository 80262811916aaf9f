import re

import pytest

from kandev.cli import main
from kandev.core.settings import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/commands.md").read_text()


def test_every_command_is_documented():
    names = [
        f"kandev {name} {inner}".strip()
        for name, command in main.commands.items()
        for inner in getattr(command, "commands", [""])
    ]
    assert [name for name in names if f"`{name}" not in REFERENCE] == []


def test_every_setting_is_documented():
    names = re.findall(r'read\("(\w+)"\)', (ROOT / "kandev/core/settings.py").read_text())
    assert names
    assert [name for name in names if f"| `{name}` |" not in REFERENCE] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
