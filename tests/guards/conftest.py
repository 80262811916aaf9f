import pytest

from tests.guards.texts import HOSTILE
from tests.guards.world import World, transcript
from tests.previews.conftest import browser_session, listen, proxied, upstream  # noqa: F401


@pytest.fixture
def world(app, kandev, agent, github, tmp_path, monkeypatch):
    (recorded := tmp_path / "claude/projects/shop").mkdir(parents=True)
    (recorded / "s1.jsonl").write_bytes(transcript(f"{HOSTILE}, recorded"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return World(app, kandev, agent, HOSTILE)
