"""Everything that can be wrong with one value of a request."""

from tests.guards.texts import HOSTILE

# Neither database takes these, so no request that holds one may be stored as it is.
UNSTORABLE = ["a\0b", "a\ud800b"]
# None is a command that does anything, a folder, or an address on another machine.
TEXTS = [
    *UNSTORABLE,
    HOSTILE,
    "",
    " \r\n",
    "a\r\nb: c",
    "-h",
    "..",
    "%zz%00%ff",
    "file://[",
    "İ\u202e²",
    "é" * 9000,
]
OTHERS = [None, True, -1, 0, 2**31, 2**63, 10**400, 1.5, 1e308, float("nan"), [], [[]], {}, {"a": None}]


def variations(value, others=OTHERS):
    """`(where, new part, whole)` for each part of the value, and for each that is missing or extra."""
    for new in TEXTS + others if isinstance(value, str | None) else [HOSTILE, *others]:
        yield "", new, new
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f".{key}", "nothing", {name: each for name, each in value.items() if name != key}
            for where, new, whole in variations(inner, others):
                yield f".{key}{where}", new, value | {key: whole}
        for key in (*UNSTORABLE, HOSTILE, "é" * 9000):
            yield ".+", key, value | {key: "extra"}
    elif isinstance(value, list) and value:
        yield "", "many", value * 600
        for where, new, whole in variations(value[0], others):
            yield f"[0]{where}", new, [whole, *value[1:]]
