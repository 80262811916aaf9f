"""Tokens that announce themselves with a prefix."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind, word_set
from kandev.redaction.rules.anchored import WORD_START, Rule, pattern_rule
from kandev.redaction.spans import Span
from kandev.redaction.values import is_no_word, is_placeholder, looks_generated

_PREFIXES = word_set(
    """sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt-
    gloas- glcbt- glsa_ glc_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe xapp- npm_ pypi- rubygems_
    hf_ gsk_ r8_ pplx- xai- nvapi- tvly- lsv2_ pcsk_ AIza ya29. GOCSPX- 1//0 SG. xkeysib- shpat_ shpss_
    shpca_ shppa_ sq0atp- sq0csp- dop_v1_ doo_v1_ dor_v1_ dp.st. dp.pt. dp.ct. dp.sa. hvs. hvb. hvr.
    lin_api_ ntn_ sbp_ sb_secret_ dckr_pat_ tskey- PMAK- sntrys_ sntryu_ figd_ pscale_ ATATT ATBB NRAK-
    nfp_ fm2_ fo1_ HRKU- AGE-SECRET-KEY-1 phx_ waka_ pul- dapi sl.u. sk.eyJ ops_eyJ v2.local. v4.local.
    fc- gk_ csk- fw_ pa- jina_ e2b_ bb_live_ napi_ rpa_ tgp_v1_ esecret_ xau_ sgp_ squ_ sqp_ sqa_ bkua_
    ico- shippo_ EZAK EZTK duffel_ pnu_ rdme_ lip_ tfp_ xsmtpsib- mlsn. NRAA- NRII- NRRA- dt0c01. AKCp vcp_
    FLWSECK access-sandbox- access-production- pat-na pat-eu CFPAT- SWMTKN- cmVmdGtu
    IQoJb3Jp FwoGZXIv xaat- xapt- LTAI AKID pdl_ access_token$production$"""
)
_MORE = re.compile(r"(?:[\w+%-]|[./=$](?=[\w+/-]))*+=*", re.ASCII)
_PART = re.compile(r"[A-Za-z0-9]+")


def _specified(rule_id: str, prefix: str, body: str) -> Rule:
    pattern = WORD_START + prefix + body
    return Rule([prefix.lower()], pattern, lambda match: [Span(*match.span(), rule_id)])


def _marked_inside(keyword: str, before: str, rest: str) -> Rule:
    def read(match: re.Match[str]) -> list[Span]:
        return [Span(match.start(1), match.end(), "provider-token")]

    return Rule([keyword], f"(?<=({before})){rest}", read)


def _read_prefixed(match: re.Match[str]) -> Iterator[Span]:
    parts = _PART.findall(match["body"])
    random = looks_generated(match["body"]) and max(map(len, parts), default=0) >= 7
    if (random or any(map(is_no_word, parts))) and not is_placeholder(match["body"]):
        rest = _MORE.match(match.string, match.end())
        yield Span(match.start(), rest.end() if rest else match.end(), "provider-token")


RULES = [
    _specified("secret-sk", "sk-", "[a-zA-Z0-9]{20,}"),
    _specified("secret-ghp", "ghp_", "[A-Za-z0-9]{36,}"),
    _specified("secret-gho", "gho_", "[A-Za-z0-9]{36,}"),
    _specified("secret-github-pat", "github_pat_", "[A-Za-z0-9_]{36,}"),
    _specified("secret-aws", "AKIA", "[0-9A-Z]{16}"),
    pattern_rule("secret-aws", ["asia"], WORD_START + r"ASIA[0-9A-Z]{16}(?![A-Za-z0-9])", Kind.GENERATED),
    pattern_rule("provider-token", ["npg_"], WORD_START + r"npg_[A-Za-z0-9]{12}(?![A-Za-z0-9])"),
    # These announce themselves further in: Mailchimp's by its region, Azure's by its fifth character.
    _marked_inside("-us", r"[0-9a-f]{32}", r"-us\d{1,2}(?![A-Za-z0-9])"),
    _marked_inside("q~", r"[\w.~-]{3}\d", r"Q~[A-Za-z0-9_.~-]{31,34}"),
    pattern_rule("provider-token", ["1000."], r"(?<![\w.])1000\.[0-9a-f]{32}\.[0-9a-f]{32}"),
    Rule(
        [prefix.lower() for prefix in _PREFIXES],
        rf"(?a){WORD_START}(?:{'|'.join(map(re.escape, _PREFIXES))})(?P<body>[\w.+/%-]{{16,120}})",
        _read_prefixed,
    ),
    # Three parts are signed, five encrypted; two are a token that was cut off.
    pattern_rule(
        "jwt", ["eyj"], rf"{WORD_START}(?<![_-])eyJ[\w-]{{10,}}+(?:\.[\w-]*+(?=[.])|\.[\w-]{{6,}}+=*){{1,4}}"
    ),
    pattern_rule("provider-token", [":aa"], r"(?<=\d{6}):(AA[\w-]{30,})"),
    pattern_rule(
        "password-hash",
        ["$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "$scrypt$", "$pbkdf2"],
        r"\$[\w-]{1,16}\$(?:[\w=,./+]{1,64}\$){1,3}[\w./+]{20,}=*",
    ),
    pattern_rule(
        "password-hash",
        ["{sha}", "{ssha}", "pbkdf2_sha", "scram-sha-256$"],
        r"(?:\{S?SHA\}|pbkdf2_sha\d+\$|SCRAM-SHA-256\$)([\w$:+/=]{24,})",
    ),
]
