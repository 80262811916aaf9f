"""The interface's languages. It needs no app, so that commands which open none start quickly."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = Path(__file__).parent.parent / "translations"
ENGLISH = "en"
LANGUAGES = (ENGLISH, *sorted(file.stem for file in FOLDER.glob("*.po")))

_speaking: ContextVar[Callable[[], str]] = ContextVar("speaking", default=lambda: ENGLISH)


def language() -> str:
    """The current language's tag, as HTML's `lang` takes it."""
    return _speaking.get()()


@contextmanager
def speaking(choose: Callable[[], str]) -> Iterator[None]:
    outer = _speaking.set(choose)
    try:
        yield
    finally:
        _speaking.reset(outer)


def gettext(message: str, **values: object) -> str:
    translated = _catalog(language()).gettext(message)
    return translated % values if values else translated


def translate_templates(environment: "Environment") -> None:
    environment.add_extension("jinja2.ext.i18n")
    environment.install_gettext_callables(  # type: ignore[attr-defined]
        gettext, lambda one, many, count: _catalog(language()).ngettext(one, many, count), newstyle=True
    )
    environment.globals["language"] = language


@cache
def _catalog(tag: str) -> NullTranslations:
    if tag == ENGLISH:
        return NullTranslations()
    from babel.messages import mofile, pofile

    # Compiled here, so that no compiled copy can be stale.
    compiled = io.BytesIO()
    with (FOLDER / f"{tag}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)
