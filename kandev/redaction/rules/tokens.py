"""Tokens that announce themselves with a prefix."""

import re

from kandev.redaction.rules.anchored import WORD_START, Rule
from kandev.redaction.spans import Span


def _always(rule_id: str, keyword: str, pattern: str) -> Rule:
    return Rule([keyword], re.compile(WORD_START + pattern), lambda match: [Span(*match.span(), rule_id)])


RULES = [
    _always("secret-sk", "sk-", r"sk-[a-zA-Z0-9]{20,}"),
    _always("secret-ghp", "ghp_", r"ghp_[A-Za-z0-9]{36,}"),
    _always("secret-gho", "gho_", r"gho_[A-Za-z0-9]{36,}"),
    _always("secret-github-pat", "github_pat_", r"github_pat_[A-Za-z0-9_]{36,}"),
    _always("secret-aws", "akia", r"AKIA[0-9A-Z]{16}"),
]
