import pytest

from kandev.redaction import is_env_file, names_env_file


@pytest.mark.parametrize("path", [".env", "a/.env.local", ".envrc", "deploy/prod.env", "C:\\app\\.ENV"])
def test_env_files_are_known_by_name(path):
    assert is_env_file(path)


@pytest.mark.parametrize("path", ["env.py", ".venv", ".env/bin/python", "src/env.d.ts", ""])
def test_other_files_are_not(path):
    assert not is_env_file(path)


@pytest.mark.parametrize(
    "text",
    [
        "cat .env",
        "grep KEY ./api/.env.local|head",
        "cat<.env",
        "docker run --env-file=prod.env app",
        "cat .e''nv",
        "cat .env*",
        "cat .e*",
        "cat .[e]nv",
        "head **/*.env",
        "cat {.env,README.md}",
        "git show HEAD:.env",
        "python -c \"print(open('.env').read())\"",
        '{"command": "ls\\ncat \\".env\\"\\n"}',
        "Read `.env`.",
        "cat config/context.env",
    ],
)
def test_a_command_names_an_env_file(text):
    assert names_env_file(text)


@pytest.mark.parametrize(
    "text",
    [
        "node -e 'console.log(process.env.PORT, process.env)'",
        "rg import.meta.env src",
        "grep 'process\\.env' -r src",
        "python -c 'import os; os.environ'",
        "source .venv/bin/activate",
        "grep 'a.*' *.py; ls *",
        "env | sort",
    ],
)
def test_a_command_names_none(text):
    assert not names_env_file(text)
