import pytest

from kandev.redaction import secrets_in_env, secrets_in_environment

OPAQUE = "q7Zk2" + "Vw9Xb4Rn8Tc3Jm6"
FILE = f"""\
# Settings
DEBUG=true
PORT=3000
HOST=localhost
NODE_ENV=development
SITE=https://shop.test/api
MODEL=claude-sonnet-4-5-20250929
EMPTY_TOKEN=
API_KEY=your-key-here
KEY_FILE=/etc/shop/key.pem
PRICE_ID={OPAQUE[::-1]}
export FAKE_TOKEN=canary-12345 # for the tests
DB_PASSWORD = 'two #words'
JWT_SECRET="plain-words-only"
# OLD_PASSWORD=retired-99
DATABASE_URL=postgres://app:maple-77@db/shop
VENDOR={OPAQUE}
"""
SECRETS = {"canary-12345", "two #words", "plain-words-only", "retired-99", "maple-77", OPAQUE}


@pytest.mark.parametrize(
    "margin",
    [
        "",
        "{}\t",
        "    {}→",
        "{}: ",
        "0000{}| ",
        "+",
        "-",
        "> ",
        ".env:",
        "api/.env.local:{}:",
        "prod.env-{}-",
    ],
)
def test_secrets_are_read_however_a_tool_prints_the_file(margin):
    lines = [margin.format(number) + line for number, line in enumerate(FILE.splitlines(), 1)]
    assert secrets_in_env("\n".join(["```", *lines, "```"])) == SECRETS


def test_a_byte_order_mark_and_carriage_returns_are_no_part_of_a_value():
    assert secrets_in_env("\ufeffTOKEN=canary-12345\r\nPORT=1\r\n") == {"canary-12345"}


@pytest.mark.parametrize("line_break", ["\n", "\\n"])
def test_each_line_of_a_long_value_counts(line_break):
    secrets = secrets_in_env(f'SIGNING_KEY="{OPAQUE}{line_break}{OPAQUE[::-1]}"\nPORT=1')
    assert {OPAQUE, OPAQUE[::-1]} <= secrets


def test_an_unclosed_quote_does_not_hide_the_value():
    assert secrets_in_env('TOKEN="canary-12345\nPORT=1') == {"canary-12345"}


def test_an_environment_gives_only_its_credentials():
    environment = {
        "PATH": f"/opt/token/{OPAQUE}/bin:/usr/bin",
        "HOME": "/home/ann",
        "PWD": "/home/ann/shop2",
        "SSH_AUTH_SOCK": "/tmp/ssh-x1/agent.22",
        "TOKENIZERS_PARALLELISM": "false",
        "BUILD": OPAQUE,
        "SERVICE_API_KEY": "canary-12345",
        "HTTPS_PROXY": "http://ann:maple-77@proxy:3128",
    }
    assert secrets_in_environment(environment) == {"canary-12345", "maple-77"}
