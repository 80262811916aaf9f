"""Flask-Babel's gettext for code that also runs without the app, and then should not pay for importing it.

Only a request chooses a language, and there is none unless the app has loaded Flask-Babel.
"""

import sys
from contextlib import AbstractContextManager, nullcontext
from gettext import NullTranslations

ENGLISH = "en"


def gettext(text: str, **values: object) -> str:
    translated = translations().gettext(text)
    return translated % values if values else translated


def translations() -> NullTranslations:
    babel = sys.modules.get("flask_babel")
    return babel.get_translations() if babel else NullTranslations()


def current() -> str:
    """As a tag for HTML's `lang`, such as `zh-Hans`."""
    babel = sys.modules.get("flask_babel")
    return str((babel and babel.get_locale()) or ENGLISH).replace("_", "-")


def speaking(language: str) -> AbstractContextManager[None]:
    """Whatever the request asks for."""
    babel = sys.modules.get("flask_babel")
    return babel.force_locale(language.replace("-", "_")) if babel else nullcontext()
