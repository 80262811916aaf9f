"""Every word of the interface must pass through gettext."""

import ast
import re

import pytest
from jinja2 import Environment

from kandev.core import errors
from kandev.core.settings import ROOT

# Names, keys and examples, which are the same in every language.
UNTRANSLATED = re.compile(r'data-key="" aria-keyshortcuts="Alt\+Shift\+"|Kandev|UTC|~/code/my-app|&\w+;')
SPOKEN = re.compile(r'\b(?:aria-label|title|placeholder|alt|hx-confirm)="([^"]*)"')


def literal_words(template):
    html = "".join(text for _line, kind, text in Environment().lex(template) if kind == "data")
    html = re.sub(r"(?s)<(style|script|code)\b.*?</\1>", "", html)
    shown = " ".join([re.sub(r"(?s)<[^>]*>", " ", html), *SPOKEN.findall(html)])
    return re.findall(r"[A-Za-z]{2,}", UNTRANSLATED.sub("", shown))


def test_the_check_sees_literal_words():
    assert literal_words('<p title="Tip">{{ _("Fine") }} Hello</p>') == ["Hello", "Tip"]


@pytest.mark.parametrize(
    "path", sorted((ROOT / "templates").rglob("*.html")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_template_has_no_literal_words(path):
    assert literal_words(path.read_text()) == []


def test_no_error_has_a_literal_message():
    trees = {path: ast.parse(path.read_text()) for path in (ROOT / "kandev").rglob("*.py")}
    kinds = {kind.__name__ for kind in [errors.KandevError, *errors.KandevError.__subclasses__()]}
    literal = [
        f"{path.name}:{node.lineno}"
        for path, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in kinds and node.args
        if any(
            isinstance(part, ast.Constant) and part.value.strip()
            for part in getattr(node.args[0], "values", node.args[:1])
        )
    ]
    assert literal == []
