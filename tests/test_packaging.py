"""Both ways of installing, run from outside the checkout."""

import re
import shutil
import site
import subprocess
import sys

import pytest
import requests

from kandev.core.settings import ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    return subprocess.run(
        [str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree, committed to a repository of its own."""
    copy = tmp_path / "repository"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *command, cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_kandev_serves_its_demo(source, repository, tmp_path, serve, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, repository)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+file://{repository}"
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # The requirements come from this environment; its own .pth link to the checkout is not followed.
    (next(venv.glob("lib/*/site-packages")) / "requirements.pth").write_text(site.getsitepackages()[0])
    run(
        *pip,
        "--python",
        venv / "bin/python",
        "install",
        "--ignore-installed",
        "--no-deps",
        "--no-build-isolation",
        package,
    )
    shutil.rmtree(repository)
    assert run(venv / "bin/python", "-c", "import kandev; print(kandev.__file__)", cwd=tmp_path).startswith(
        str(venv)
    )

    server, browser = serve("demo", program=[venv / "bin/kandev"]), requests.Session()
    page = browser.get(server.link).text
    for asset in re.findall(r'"(/static/[^"#]+)', page):
        assert browser.get(server.url + asset).ok
    preview = browser.get(re.search(r'"url": ?"(http[^"]+)"', page)[1])
    assert "Fernhill" in preview.text
    assert browser.get(requests.compat.urljoin(preview.url, "/__kandev/bridge/boot.js")).ok
