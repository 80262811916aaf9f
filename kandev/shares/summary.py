"""What was redacted and where, in the user's words."""

from collections import defaultdict

import msgspec

from kandev.core.languages import gettext as _
from kandev.shares.drafts import Capture
from kandev.shares.report import EXCERPTS_PER_RULE, HEADING, Removal, Report

_PATHS = "abs-path"


class Group(msgspec.Struct):
    name: str
    removals: list[Removal]

    @property
    def quoted(self) -> list[Removal]:
        return self.removals[:EXCERPTS_PER_RULE]

    @property
    def others(self) -> list[Removal]:
        return self.removals[EXCERPTS_PER_RULE:]


def groups(report: Report) -> list[Group]:
    """Paths come last: they are many, and matter least."""
    by_rule = defaultdict(list)
    for removal in report.removals:
        by_rule[removal.rule].append(removal)
    names = _names()
    rules = sorted(by_rule, key=lambda rule: (rule == _PATHS, rule))
    return [Group(names.get(rule, rule), by_rule[rule]) for rule in rules]


def places(removals: list[Removal], at_most: int) -> str:
    distinct = list({removal.line: removal for removal in removals}.values())
    return ", ".join(map(place, distinct[:at_most])) + (", …" if distinct[at_most:] else "")


def place(removal: Removal) -> str:
    return _("Title") if removal.line == HEADING else f"#{removal.line}"


def capture_name(capture: Capture) -> str:
    if capture.feedback is None:
        return _("Attached image")
    if capture.is_image:
        return _("Screenshot of feedback %(number)d", number=capture.feedback)
    return _("Page details of feedback %(number)d", number=capture.feedback)


def _names() -> dict[str, str]:
    return {
        _PATHS: _("Local paths"),
        "env-file": _(".env contents"),
        "env-vars": _("Environment variables"),
        "known-value": _("Values of your own secrets"),
        "phrase": _("Your phrases"),
        "repeated-secret": _("Repeats of a secret"),
        "secret-aws": _("AWS keys"),
        "secret-gho": _("GitHub OAuth tokens"),
        "secret-ghp": _("GitHub classic tokens"),
        "secret-github-pat": _("GitHub fine-grained tokens"),
        "secret-sk": _("API keys (sk-)"),
        "provider-token": _("Service tokens"),
        "named-secret": _("Values with a secret’s name"),
        "auth-header": _("Authorization headers"),
        "cookie": _("Cookies"),
        "jwt": _("JSON Web Tokens"),
        "command-password": _("Passwords in commands"),
        "credential-file": _("Entries of credential files"),
        "password-hash": _("Password hashes"),
        "private-key": _("Private keys"),
        "random-token": _("Random-looking tokens"),
        "secret-argument": _("Secrets passed in code"),
        "secret-column": _("Secrets in tables"),
        "stated-secret": _("Secrets in sentences"),
        "url-password": _("Passwords in addresses"),
        "url-secret": _("Secrets in addresses"),
    }
