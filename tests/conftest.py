import gc
import os
import re
import shutil

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.databases",
    "tests.support.disks",
    "tests.support.servers",
    "tests.support.agents",
    "tests.support.pages",
    "tests.support.apps",
    "tests.support.github",
    "tests.support.repositories",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--all",
        action="store_true",
        help="also run the slow tests, all those in a browser, and every test with a database on PostgreSQL",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        named = config.args_source == pytest.Config.ArgsSource.ARGS
        items[:] = [item for item in items if _is_quick(item, named)]


def _is_quick(item, named):
    """Each browser test costs seconds, so unless files are named, only the main loop stands for them."""
    in_browser = not {"browser", "preview"}.isdisjoint(item.fixturenames)
    left_out = in_browser and not named and item.path.name != "test_main_loop.py"
    return not (left_out or item.get_closest_marker("slow"))


def pytest_collection_finish():
    """What was imported lasts, so no collection need walk it."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test sees this machine's settings, credentials or agent history."""
    from tests.support.github import logged_out_gh

    personal = re.compile(
        r"^(KANDEV_(?!TEST_)|XDG_|GH_|GITHUB_|ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE)|API_KEY"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in filter(personal.search, list(os.environ)):
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user-home")))
        logged_out_gh(tmp_path_factory.mktemp("programs"), patch)
        yield


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """The system's Chromium where there is one, else the one that Playwright installed."""
    path = (
        os.environ.get("KANDEV_TEST_BROWSER")
        or shutil.which("chromium-headless-shell")
        or shutil.which("chromium")
    )
    return {**browser_type_launch_args, "executable_path": path}
