"""Other programs to compare with, each installed from PyPI in an environment of its own."""

import subprocess
import sys

from platformdirs import user_cache_path

VERSIONS = {"claude-code-transcripts": "0.6"}


def program(name):
    folder = user_cache_path("kandev-bench") / f"{name}-{VERSIONS[name]}"
    command = folder / "bin" / name
    if not command.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", f"{name}=={VERSIONS[name]}"], check=True)
    return command
