import pytest
from click.testing import CliRunner

from kandev.cli import main
from tests.transcripts.samples import lines


@pytest.fixture
def run(environment, github):
    return lambda *arguments, **options: CliRunner(env=environment).invoke(
        main, list(map(str, arguments)), **options
    )


@pytest.fixture
def saved(tmp_path):
    def save(records, name="session.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(lines(records))
        return tmp_path / name

    return save


@pytest.fixture
def agents_folders(tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "agents"))
