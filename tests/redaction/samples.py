"""Seeded secrets and look-alikes in their surroundings. All labels are model-labelled.

Tokens are built here, never written out, so that no scanner takes this file for a leak.
"""

import json
import random
import re
import string
import textwrap
import uuid
from base64 import b64encode
from pathlib import Path
from typing import NamedTuple

TEMPLATES = Path(__file__).parent / "templates"
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
    "z": string.ascii_lowercase,
    "s": string.ascii_letters + string.digits + "!@#$%^&*",
}
WORDS = (
    "amber",
    "falcon",
    "river",
    "maple",
    "tiger",
    "copper",
    "winter",
    "harbor",
    "violet",
    "rocket",
    "lemon",
)
SLOT = re.compile(r"«(\w+?)(\d*)»")
SURROUNDINGS = (
    lambda text: text,
    lambda text: f"Here is what I have:\n```\n{text}\n```\nWhy does it fail?",
    lambda text: json.dumps({"output": f"done\n{text}\nexit 0"}),
    lambda text: "".join(f"{number:>6}\t{line}\n" for number, line in enumerate(text.split("\n"), 8)),
    lambda text: "@@ -1,0 +1,4 @@\n" + "".join(f"+{line}\n" for line in text.split("\n")),
    lambda text: f"naïve ✓\r\n{text}\n".replace("\n", "\r\n"),
)
# Repeated, each of these makes some rule start over and over.
HOSTILE_UNITS = (
    *(
        "a",
        "aB3",
        " ",
        "\n",
        "\\",
        '"',
        "/",
        "=",
        "1",
        "\x1b[",
        "sk-",
        "eyJ",
        "eyJaaaaaaaaaaaa.",
        "$2b$",
        "$6$a",
    ),
    *(
        "password",
        "password=",
        'password="',
        "password: ",
        "password is ",
        "password,",
        "password\n|",
        "key ",
        "key=a(",
    ),
    *(
        'key=\\"',
        "key=“",
        "key='a'",
        "token:token",
        "<key>",
        "Bearer ",
        "Bearer_",
        "Cookie: a=",
        "://a:",
        "://@",
    ),
    *(
        "hook/",
        "?sig=",
        "mysql ",
        "curl -u ",
        "echo a ",
        "login ",
        "login a ",
        "htpasswd -b ",
        "@tcp(",
        ":*:",
    ),
    *("密码", "a as the password ", "echo $key", "cat key\n", "q~", "-us1", "password=Bearer_"),
    *("kind: Secret\ndata:\n", "insert into a(key) values('", "token,a\n", "PRIVATE KEY-----", "/home/ann"),
)


class Sample(NamedTuple):
    template: str
    text: str
    secrets: list[str]


def generate(name, seed, rounds):
    """Each template in each surrounding. `«a32»` is 32 characters of an alphabet; `⟦…⟧` marks a secret."""
    rng = random.Random(seed)
    for template in read_templates(name):
        for surround in SURROUNDINGS * rounds:
            marked = SLOT.sub(lambda slot: fill(rng, slot[1], int(slot[2] or 0)), template)
            yield Sample(template, surround(re.sub("[⟦⟧]", "", marked)), re.findall("⟦([^⟧]*)⟧", marked))


def read_templates(name):
    """One template a line, with `␤` for a line break."""
    lines = (TEMPLATES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("␤", "\n") for line in lines]


def fill(rng, slot, size):
    match slot:
        case "pw":
            word, other = rng.sample(WORDS, 2)
            chosen = f"{word.title()}{rng.randint(10, 2030)}{rng.choice('!#@')}"
            mangled = f"{word.replace('e', '3')}-{other.title()}{rng.randint(1, 99)}"
            return rng.choice([chosen, mangled, f"{word}{rng.randint(10, 999)}", fill(rng, "s", 15) + "7"])
        case "words":
            return " ".join(rng.choices(WORDS, k=size))
        case "word":
            return "".join(rng.sample(WORDS, 2))
        case "uuid":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        case "pem":
            return "\n".join(textwrap.wrap(b64encode(rng.randbytes(size)).decode(), 64))
        case "basic":
            return b64encode(f"{rng.choice(WORDS)}:{fill(rng, 'pw', 0)}".encode()).decode()
        case "armour":
            return "PRIVATE KEY-----"
    return "".join(rng.choices(ALPHABETS[slot], k=size))


def is_handled(sample, redacted):
    """A look-alike must be untouched. Of a secret, no eight characters in a row may be left."""
    if not sample.secrets:
        return not redacted.findings
    lines = [line for secret in sample.secrets for line in secret.split("\n") if len(line) > 4]
    return not any(
        line[at : at + 8] in redacted.text for line in lines for at in range(max(1, len(line) - 7))
    )
