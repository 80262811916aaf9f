"""Starting the server, its memory at rest, and the quickest command."""

import statistics
import tempfile
import time
from pathlib import Path

from bench import targets
from bench.figures import median_ms, report
from bench.serving import memory_mib, served
from tests.support.client import ok

RUNS = 5


def main():
    with tempfile.TemporaryDirectory() as scratch:
        first, *later = (launch_ms(Path(scratch)) for _ in range(RUNS + 1))
        report("The first launch, which makes the database", first)
        report(targets.LAUNCH, statistics.median(later))
        with served(Path(scratch)) as (client, server):
            client.page("/").raise_for_status()
            time.sleep(0.5)
            report(targets.IDLE_MEMORY, memory_mib(server))
            report(targets.HELP, median_ms(lambda: client.command("--help", check=True), RUNS))


def launch_ms(folder, command="serve"):
    started = time.perf_counter()
    with served(folder, command) as (client, _server):
        ok(client.page("/healthz"))
        return (time.perf_counter() - started) * 1000
