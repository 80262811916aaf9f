"""Takes the contents of `.env` files, and `env` arguments, out of a tool call."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from kandev.conversations.shapes import Diff, ToolCall
from kandev.redaction import is_env_file, names_env_file, secrets_in_env, secrets_in_environment

PLACEHOLDER = "[redacted: .env contents]"

_PATH_KEY = re.compile(r"(?:path|file|file_?name|uri)s?\Z", re.IGNORECASE)
_ENV_KEY = re.compile(r"envs?|env_?var(?:iable)?s|environment(?:_?variables)?", re.IGNORECASE)
# Signs that a command holds what it writes: a second line, an assignment, a redirection, an editor.
_WRITES = re.compile(
    r"\n.|<<|(?<![-\w])\w++ ?=|(?<![2&])>(?!&| ?/dev/null)|\b(?:tee|sed|perl|set(?! [-+])|set_key|dd|ed)\b"
    r"|write|append|-Content\b",
    re.IGNORECASE,
)
_HARMLESS_START = re.compile(r"[a-z]{1,12} (?:(?:>>?|-[a-z]{1,2}|[\w./-]{0,200}\.env[\w.]{0,30})\s)*")
# How diffs, patches, `head` and the agents' searches say which file the next lines are from.
_FILE_HEADER = re.compile(
    r"^((?:diff --git .*|Index: .*|--- .*\n\+\+\+ .*|\*\*\* \w+ File: .*|==> .* <==|File: .*"
    r"|[^\s:=]*+(?<![\s:=]):(?=\n +Line \d))\n)",
    re.MULTILINE,
)
_SEARCH_HIT = re.compile(r"^([^\s:=]++:(?:\d++[:-])?|[^\s:=]{1,300}?-\d++-)(.+)", re.MULTILINE)


class EnvFilter:
    """Remembers what it took, because an agent may repeat those values anywhere."""

    def __init__(self) -> None:
        self.rules: set[str] = set()
        self.secrets: set[str] = set()

    def clean(self, call: ToolCall) -> ToolCall:
        call = replace(call, args=self._without_env(call.args), diffs=list(map(self._diff, call.diffs)))
        targets = [*call.paths, *(diff.path for diff in call.diffs), *_paths_in(call.args)]
        env_files = list(dict.fromkeys(filter(is_env_file, targets)))
        if env_files and call.kind not in ("read", "search", "execute"):
            # Gemini's title for an edit quotes the old and the new text.
            self._take(call.title)
            call.title, call.args = ", ".join(env_files), _mapped(call.args, self._unless_path)
        elif env_files or _names_env_file(call, has_targets=bool(targets)):
            call.title, call.args = self._command(call.title), _mapped(call.args, self._command)
        else:
            call.output, call.args = self._excerpts(call.output), _mapped(call.args, self._excerpts)
            return call
        call.output = self._take(call.output)
        return call

    def _without_env(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._without_env, value))
        if not isinstance(value, dict):
            return value
        kept = {}
        for key, inner in value.items():
            if key.lower() == "env" or (_ENV_KEY.fullmatch(key) and isinstance(inner, dict | list)):
                self.rules.add("env-vars")
                self.secrets |= _secrets_in_argument(inner)
            else:
                kept[key] = self._without_env(inner)
        return kept

    def _diff(self, diff: Diff) -> Diff:
        return Diff(diff.path, self._take(diff.unified_diff)) if is_env_file(diff.path) else diff

    def _unless_path(self, text: str, key: str) -> str:
        return text if _PATH_KEY.search(key) and "\n" not in text else self._take(text)

    def _command(self, text: str, _key: str = "") -> str:
        """`cat .env` stays. Of `cat > .env <<EOF …`, only the start does."""
        if not _WRITES.search(text):
            return text
        # The entries stand between quotes or escaped line breaks, and not on lines of their own.
        self._take(re.sub(r"""\\n|["']| >| \||(?<=echo) """, "\n", text))
        start = _HARMLESS_START.match(text)
        return (start[0] if start else "") + self._take(text)

    def _excerpts(self, text: str, _key: str = "") -> str:
        """For a call that did not ask for such a file and met one, as `git diff` and `grep -r` do."""
        if not _may_name_env_file(text):
            return text
        parts = _FILE_HEADER.split(text)
        for index in range(1, len(parts), 2):
            if parts[index + 1] and names_env_file(parts[index]):
                parts[index + 1] = self._take(parts[index + 1]) + "\n"
        cleaned = _SEARCH_HIT.sub(self._search_hit, "".join(parts))
        # The same object, or a large conversation would be in memory twice.
        return text if cleaned == text else cleaned

    def _search_hit(self, hit: re.Match[str]) -> str:
        file = re.sub(r"-\d+-.*|:.*", "", hit[1])
        return hit[1] + self._take(hit[2]) if names_env_file(file) else hit[0]

    def _take(self, contents: str) -> str:
        if not contents.strip():
            return contents
        self.rules.add("env-file")
        self.secrets |= secrets_in_env(contents)
        return PLACEHOLDER


def _names_env_file(call: ToolCall, *, has_targets: bool) -> bool:
    # An edit of another file, such as .gitignore, only mentions the name.
    if call.kind == "edit" and has_targets:
        return False
    texts = [call.title, *(text for text, _key in _strings(call.args))]
    return any(
        names_env_file(text) for text in texts if _may_name_env_file(text) or "*" in text or "?" in text
    )


def _may_name_env_file(text: str) -> bool:
    return "env" in text.lower()


def _paths_in(args: dict[str, Any]) -> list[str]:
    return [text for text, key in _strings(args) if _PATH_KEY.search(key) and "\n" not in text]


def _secrets_in_argument(env: Any) -> set[str]:
    """It is a mapping, a list of `NAME=value`, or ACP's list of `{name, value}`."""
    if isinstance(env, list):
        return {secret for entry in env for secret in _secrets_in_argument(entry)}
    if not isinstance(env, dict):
        return secrets_in_env(str(env))
    entries = {env["name"]: env["value"]} if env.keys() == {"name", "value"} else env
    return secrets_in_environment({str(name): str(value) for name, value in entries.items()})


def _strings(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield value, key
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, key)


def _mapped(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _mapped(inner, change, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_mapped(inner, change, key) for inner in value]
    return change(value, key) if isinstance(value, str) else value
