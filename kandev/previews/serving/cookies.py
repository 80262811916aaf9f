"""Cookies ignore ports, so Kandev's and the app's travel together. They are kept apart here, as text."""

import re

from kandev.core.access import COOKIE_PREFIX

_NEEDS_HTTPS = re.compile(r"secure|partitioned|samesite\s*=\s*none", re.IGNORECASE)


def value(header: str, name: str) -> str:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return next((found for key, _equals, found in pairs if key == name), "")


def for_app(header: str) -> str:
    return ";".join(pair for pair in header.split(";") if not _is_kandevs(pair)).strip()


def for_browser(set_cookie: str) -> str | None:
    """The app's cookie, made to hold on whatever host name and over plain HTTP."""
    pair, *attributes = (part.strip() for part in set_cookie.split(";"))
    if _is_kandevs(pair):
        return None
    kept = [attribute for attribute in attributes if not attribute.lower().startswith("domain")]
    # Browsers refuse these names without Secure; with it they work on localhost.
    if not pair.lower().startswith(("__secure-", "__host-")):
        kept = [attribute for attribute in kept if not _NEEDS_HTTPS.fullmatch(attribute)]
    return "; ".join([pair, *kept])


def _is_kandevs(pair: str) -> bool:
    # A cookie with no name is sent back as its bare value, which could pass for a name.
    return pair.lstrip("= \t").startswith(COOKIE_PREFIX)
