"""Recognises `.env` files by name."""

import re
from fnmatch import fnmatchcase

_SHELL_WORD = re.compile(r"[^\s;|&<>()=:,`{}]+")
_QUOTING = re.compile(r"""\\[nrt]|["']""")
_CODE_OBJECTS = re.compile(r"(?:^|[.$!\[])(?:process|meta|deno|bun|os|self|this|ctx|c|context)\??\.env\b")
_USUAL_NAMES = (".env", ".env.local", ".env.production")
_LONGEST_GLOB = 32


def is_env_file(path: str) -> bool:
    """`.env`, `.env.local`, `.envrc`, `prod.env`: in any case and any folder."""
    name = _file_name(path)
    return name.startswith(".env") or name.endswith(".env")


def names_env_file(text: str) -> bool:
    """Whether a command, title or argument names such a file, or a glob that is aimed at one."""
    words = _SHELL_WORD.findall(_QUOTING.sub(lambda match: " " if len(match[0]) > 1 else "", text))
    return any(_is_env_word(_file_name(word)) for word in words if "." in word or "*" in word)


def _file_name(path: str) -> str:
    return path.strip().replace("\\", "/").rpartition("/")[2].lower()


def _is_env_word(word: str) -> bool:
    word = word.lstrip("@[").rstrip(".")
    if _CODE_OBJECTS.search(word):
        return False
    return is_env_file(word.rstrip("]*?!")) or _is_env_glob(word)


def _is_env_glob(word: str) -> bool:
    # A shell's `*` skips dot files, and `.*` is far more often a regular expression.
    aimed = (word.startswith(".") and word != ".*") or "env" in word
    return aimed and len(word) <= _LONGEST_GLOB and any(fnmatchcase(name, word) for name in _USUAL_NAMES)
