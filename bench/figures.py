"""The one way for a benchmark to time something and to report a figure."""

import statistics
import time

from bench.targets import Target

# What `bin/bench` sums up at the end: each target's result, and the baseline of the same run.
results: dict[Target, tuple[float, str]] = {}


def report(what, value, unit="ms", *, baseline=""):
    """`what` is a `Target`, which brings its unit, or a sentence. `baseline` reads like "direct: 2.4 ms"."""
    outcome = ""
    if isinstance(what, Target):
        results[what] = (value, baseline)
        what, unit, outcome = what.work, what.unit, f"at most {what.at_most:g}: {verdict(what, value)}"
    remarks = "; ".join(filter(None, [outcome, baseline]))
    print(f"{what:68}{rounded(value):>8} {unit:9}{remarks}".rstrip(), flush=True)


def verdict(target, value):
    return "met" if value <= target.at_most else "MISSED"


def rounded(value):
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 3 else 2}f}"


def timed_ms(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def median_ms(action, runs):
    return statistics.median(timed_ms(action) for _ in range(runs))
