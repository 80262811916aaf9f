import pytest

from kandev.redaction import names_env_file, secrets_in_env
from tests.redaction import samples


@pytest.mark.parametrize("name", ["secrets", "look_alikes"])
def test_samples_are_handled_ninety_nine_times_in_a_hundred_and_no_template_mostly_fails(redactor, name):
    redact = redactor().redact
    generated = list(samples.generate(name, seed=1, rounds=1))
    failed = [sample.template for sample in generated if not samples.is_handled(sample, redact(sample.text))]
    assert len(failed) <= len(generated) / 100, failed
    assert not {template for template in failed if failed.count(template) > 2}


@pytest.mark.parametrize(
    ("text", "expected", "rule"),
    [
        ("redis://:p@ss/w0rd@cache:6379/0", "redis://:[redacted]@cache:6379/0", "url-password"),
        ("Uid=sa;Pwd=maple77;Encrypt=no", "Uid=sa;Pwd=[redacted];Encrypt=no", "named-secret"),
        ('{"password":"x\\"y 77","n":1}', '{"password":"[redacted]","n":1}', "named-secret"),
        ("mysql -pmaple77 shop", "mysql -p[redacted] shop", "command-password"),
        ("db:5432:*:app:maple77", "db:5432:*:app:[redacted]", "credential-file"),
        ("user,password\nann,maple77", "user,password\nann,[redacted]", "secret-column"),
        ("connect(host, 'app', 'maple77')", "connect(host, 'app', '[redacted]')", "secret-argument"),
        ("The password is maple77.", "The password is [redacted].", "stated-secret"),
    ],
)
def test_only_the_secret_is_replaced(redactor, text, expected, rule):
    result = redactor().redact(text)
    assert (result.text, [finding.rule for finding in result.findings]) == (expected, [rule])


def test_a_value_is_removed_to_its_end_however_long(redactor):
    assert redactor().redact("API_TOKEN=" + "f3a9c1" * 2000 + " ok").text == "API_TOKEN=[redacted] ok"


@pytest.mark.parametrize("size", [2000, pytest.param(200_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("unit", samples.HOSTILE_UNITS)
def test_a_secret_is_found_after_hostile_input(redactor, unit, size):
    text = unit * (size // len(unit)) + "\n\nFAKE_TOKEN=canary-12345 .env"
    assert "canary" not in redactor(roots=["/home/ann/shop"], home="/home/ann").redact(text).text
    assert names_env_file(text)
    assert "canary-12345" in secrets_in_env(text.removesuffix(" .env"))
