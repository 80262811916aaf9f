"""Chooses the language. A request gets its browser's. What the server writes unasked, such as a notice
in a conversation, gets that of the last page that the owner opened."""

from contextlib import ExitStack, suppress
from pathlib import Path

from flask import Flask, Response, appcontext_pushed, current_app, g, has_request_context, request

from kandev.core import languages
from kandev.core.languages import ENGLISH, LANGUAGES
from kandev.core.settings import settings, write_private
from kandev.web import guard

_OWNERS = "kandev.language"
_BY_PRIMARY_TAG = {tag.partition("-")[0]: tag for tag in LANGUAGES}


def install(app: Flask) -> None:
    languages.translate_templates(app.jinja_env)
    appcontext_pushed.connect(_begin_speaking, app)
    app.teardown_appcontext(lambda _error: g.speaking.close())
    app.after_request(_remember)


def _begin_speaking(_app: Flask) -> None:
    g.speaking = ExitStack()
    g.speaking.enter_context(languages.speaking(_choose))


def _choose() -> str:
    if not has_request_context():
        return _owners() if "kandev.runtime" in current_app.extensions else ENGLISH
    if "language" not in g:
        wanted = (tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality)
        g.language = next(filter(None, map(_BY_PRIMARY_TAG.get, wanted)), ENGLISH)
    return str(g.language)


def _remember(response: Response) -> Response:
    opened = response.status_code == 200 and guard.wants_page() and request.accept_languages
    if opened and request.endpoint not in guard.OPEN_ENDPOINTS and _choose() != _owners():
        current_app.extensions[_OWNERS] = _choose()
        # A full disk must not cost the page.
        with suppress(OSError):
            write_private(_file(), _choose())
    return response


def _owners() -> str:
    if _OWNERS not in current_app.extensions:
        stored = _file().read_text(encoding="utf-8") if _file().exists() else ENGLISH
        current_app.extensions[_OWNERS] = stored if stored in LANGUAGES else ENGLISH
    return str(current_app.extensions[_OWNERS])


def _file() -> Path:
    return settings().home / "language"
