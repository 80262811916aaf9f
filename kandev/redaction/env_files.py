"""Recognises `.env` files by name."""

import re
from fnmatch import fnmatchcase

_SHELL_WORD = re.compile(r"[^\s;|&<>()=:,`{}]+")
_QUOTING = re.compile(r"""\\{0,3}["']""")
_ESCAPED_BLANK = re.compile(r"\\[nrt]")
_CODE_OBJECTS = re.compile(r"(?:^|[.$!\[])(?:process|meta|deno|bun|os|self|this|ctx|c|context)[?\\]?\.env\b")
_USUAL_NAMES = (".env", ".env.local", ".env.production")
_LONGEST_GLOB = 32


def is_env_file(path: str) -> bool:
    """`.env`, `.env.local`, `.envrc`, `prod.env`: in any case and any folder."""
    name = _file_name(path)
    return name.startswith(".env") or name.endswith(".env")


def names_env_file(text: str) -> bool:
    """Whether a command, title or argument names such a file, or a glob that is aimed at one."""
    words = _SHELL_WORD.findall(_ESCAPED_BLANK.sub(" ", _QUOTING.sub("", text)).lower())
    return any(_is_env_word(word) for word in words if "." in word or "*" in word)


def _file_name(path: str) -> str:
    return path.strip().replace("\\", "/").rpartition("/")[2].lower()


def _is_env_word(word: str) -> bool:
    if _CODE_OBJECTS.search(word):
        return False
    name = _file_name(word).lstrip("@[").rstrip(".")
    return is_env_file(name.rstrip("]*?!")) or _is_env_glob(name)


def _is_env_glob(word: str) -> bool:
    # A shell's `*` skips dot files, and `.*` is far more often a regular expression.
    aimed = (word.startswith(".") and word != ".*") or "env" in word
    return aimed and len(word) <= _LONGEST_GLOB and any(fnmatchcase(name, word) for name in _USUAL_NAMES)
