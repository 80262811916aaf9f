"""Joins a page's ES modules into one script, since a phone needs a round trip for every six of them.

Each module becomes a function that runs once and returns its exports. It may use named and default
imports, `import()` of a literal path, and exports that never change; a test holds the sources to that.
"""

import posixpath
import re
from dataclasses import dataclass

from kandev.core.static_files import FOLDER

_IMPORT = re.compile(
    r'^import (?:(?:\{(?P<names>[^}]*)\}|(?P<default>\w+)) from )?"(?P<path>[^"]+)";\n', re.M
)
_LAZY_IMPORT = re.compile(r'\bimport\("([^"]+)"\)')
_DECLARED = re.compile(r"^export (?=(?:const|class|(?:async )?function\*?) (\w+))", re.M)
_LISTED = re.compile(r"^export \{([\w, ]+)\};", re.M)
_DEFAULT = re.compile(r"\bexport default (\w+);\s*\Z")
_COMMENT_LINES = re.compile(r"^ *(?://.*|/\*\*(?:[^*]|\*(?!/))*\*/)\n", re.M)


@dataclass(frozen=True)
class _Module:
    imports: list[str]
    exports: list[str]
    code: str


def page_script(page: str) -> str:
    return "export const $modules = {};\n" + "".join(module.code for module in _graph(page, page).values())


def lazy_part(page: str, name: str) -> str:
    """What `import(name)` loads: the modules that the page's script lacks, and the exports of that one."""
    present, needed = _graph(page, page), _graph(page, name)
    code = "".join(module.code for other, module in needed.items() if other not in present)
    exports = f'export const {{ {", ".join(needed[name].exports)} }} = $modules["{name}"];\n'
    return f'import {{ $modules }} from "./{posixpath.basename(page)}";\n{code}{exports}'


def _graph(page: str, entry: str) -> dict[str, _Module]:
    """In the order in which a browser would run them."""
    ordered: dict[str, _Module] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            module = _module(page, name)
            for imported in module.imports:
                visit(imported)
            ordered[name] = module

    visit(entry)
    return ordered


def _module(page: str, name: str) -> _Module:
    def resolved(path: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), path))

    def binding(found: re.Match[str]) -> str:
        names = found["names"] or (found["default"] and f"default as {found['default']}")
        return (
            f'const {{{names.replace(" as ", ": ")}}} = $modules["{resolved(found["path"])}"];\n'
            if names
            else ""
        )

    source = _COMMENT_LINES.sub("", (FOLDER / name).read_text(encoding="utf-8"))
    exports = _DECLARED.findall(source) + re.findall(r"\w+", " ".join(_LISTED.findall(source)))
    returned = ", ".join([*exports, *(f"default: {local}" for local in _DEFAULT.findall(source))])
    body = _IMPORT.sub(binding, source)
    body = _LAZY_IMPORT.sub(
        lambda found: f'import("./{posixpath.basename(page)}?part={resolved(found[1])}")', body
    )
    for statement in (_DECLARED, _LISTED, _DEFAULT):
        body = statement.sub("", body)
    code = f'$modules["{name}"] ??= (() => {{\n{body}\nreturn {{ {returned} }};\n}})();\n'
    return _Module([resolved(found["path"]) for found in _IMPORT.finditer(source)], exports, code)
