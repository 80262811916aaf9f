"""Measures Kandev against its targets, and times each of its interfaces. See docs/performance.md."""

import argparse
import importlib
import os
import sys
import time

from bench import figures, targets

# Each part, with the targets that it must report.
DEFAULT = {
    "launch": [targets.LAUNCH, targets.IDLE_MEMORY, targets.HELP],
    "loading": [
        targets.SCRIPT,
        targets.DESKTOP,
        targets.DESKTOP_LONG,
        targets.PHONE_COLD,
        targets.PHONE_CACHED,
    ],
    "feedback": [targets.FEEDBACK],
    "streaming": [targets.STREAMING],
    "proxy": [targets.BRIDGE, targets.PROXY_BODY, targets.PROXY_VITE],
    "shares": [targets.SHARE_PREVIEW, targets.SHARE_REPEATED],
    "transcripts": [targets.EXPORT],
    "redaction": [],
    "interfaces": [],
}
PARTS = DEFAULT | {"review": [], "soak": [targets.SOAK]}


def main():
    parser = argparse.ArgumentParser("bin/bench", description=__doc__)
    others = " and ".join(name for name in PARTS if name not in DEFAULT)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all but {others}")
    names = parser.parse_args().parts or list(DEFAULT)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}")
    started = time.monotonic()
    for name in names:
        print(f"\n## {name} ({os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f})\n", flush=True)
        importlib.import_module(f"bench.{name}").main()
    expected = [target for name in names for target in PARTS[name]]
    summarise([target for target in expected if target in figures.results])
    print(f"\nTook {time.monotonic() - started:.0f} s.")
    if missing := [target.work for target in expected if target not in figures.results]:
        sys.exit(f"Not measured: {'; '.join(missing)}")


def summarise(measured):
    if measured:
        print("\n| Work | Result | Target | | Baseline in this run | Peer |\n|---|---|---|---|---|---|")
    for target in measured:
        value, baseline = figures.results[target]
        result, limit = f"{figures.rounded(value)} {target.unit}", f"≤ {target.at_most:,g} {target.unit}"
        print(
            "|",
            " | ".join([target.work, result, limit, figures.verdict(target, value), baseline, target.peer]),
            "|",
        )


main()
