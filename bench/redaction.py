"""Measures redaction: accuracy on generated samples, false positives on installed code, and speed.

Run from the checkout: `python -m bench.redaction [accuracy|code|speed|hostile]...`
"""

import random
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench.figures import report
from kandev.redaction import Redactor
from tests.redaction import samples

ROOT = Path(__file__).parent.parent
SUFFIXES = (".py", ".pyi", ".md", ".rst", ".js", ".mjs", ".ts", ".json", ".toml", ".yml", ".yaml", ".html")


def main(names=("speed",)) -> None:
    measures = {"accuracy": accuracy, "code": code, "speed": speed, "hostile": hostile}
    with tempfile.TemporaryDirectory() as cache:
        redactor = Redactor(
            roots=["/home/ann/shop"], home="/home/ann", known=["river-falcon-77"], cache_dir=Path(cache)
        )
        report(
            "The first redaction, which compiles the scanner's rules", cpu_seconds(redactor, [""]), "s CPU"
        )
        for name in names:
            measures[name](redactor)


def accuracy(redactor: Redactor) -> None:
    for path in sorted(samples.TEMPLATES.glob("*.txt")):
        generated = list(samples.generate(path.stem, seed=2027, rounds=10))
        right = sum(samples.is_handled(sample, redactor.redact(sample.text)) for sample in generated)
        print(f"{path.stem}: {right} of {len(generated)} right ({right / len(generated):.2%})")


def code(redactor: Redactor) -> None:
    texts = installed_files(30_000_000)
    rules = Counter(finding.rule for result in redactor.redact_all(texts) for finding in result.findings)
    lines = sum(text.count("\n") for text in texts)
    print(f"installed code: {rules.total()} findings in {lines} lines of {len(texts)} files: {dict(rules)}")


def speed(redactor: Redactor) -> None:
    for size in (1_500_000, 10_000_000):
        texts = conversation(size)
        seconds = min(cpu_seconds(redactor, texts) for _ in range(3))
        report(
            f"Redact {sum(map(len, texts)) / 1e6:.1f} MB in {len(texts)} strings", seconds * 1000, "ms CPU"
        )


def hostile(redactor: Redactor) -> None:
    def seconds(unit: str, size: int) -> float:
        return cpu_seconds(redactor, [unit * (size // len(unit))])

    for unit in sorted(samples.HOSTILE_UNITS, key=lambda unit: -seconds(unit, 20_000))[:3]:
        small, large = seconds(unit, 100_000), seconds(unit, 400_000)
        print(f"{unit!r} repeated: {small:.2f} s for 100 KB, {large:.2f} s for 400 KB")


def conversation(size: int) -> list[str]:
    """Pieces of real code and documentation, with a path in every tenth and a secret in every hundredth."""
    rng = random.Random(1)
    source = "".join(text[:20_000] for text in installed_files(size * 3))[:size]
    texts = [source[start : start + 375] for start in range(0, len(source), 375)]
    secrets = list(samples.generate("secrets", seed=1, rounds=1))
    texts[::10] = [f"/home/ann/shop/src/app.py\n{text}" for text in texts[::10]]
    texts[::100] = [rng.choice(secrets).text for _ in texts[::100]]
    return texts


def installed_files(size: int) -> list[str]:
    folders = (Path(sysconfig.get_path("purelib")), ROOT / "node_modules")
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in SUFFIXES)
    random.Random(1).shuffle(paths)
    texts = []
    while paths and size > 0:
        if (path := paths.pop()).is_file():
            texts.append(path.read_text(encoding="utf-8", errors="replace")[:50_000])
            size -= len(texts[-1])
    return texts


def cpu_seconds(redactor: Redactor, texts: list[str]) -> float:
    started = time.process_time()
    redactor.redact_all(texts)
    return time.process_time() - started


if __name__ == "__main__":
    main(sys.argv[1:] or ["accuracy", "code", "speed", "hostile"])
