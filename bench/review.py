"""Times checkpoints and the Changes tab on a small and a very large folder."""

import statistics
import time

from bench.figures import median_ms, report, timed_ms
from bench.serving import served
from tests.review.folders import HandOff, listing, write
from tests.support.client import ok

SIZES = (200, 50_000)
RUNS = 7


def main():
    with served() as (client, _server):
        for count in SIZES:
            measure(client, client.workspace.with_name(str(count)), count)


def measure(client, folder, count):
    write(folder, sources(count, "first"))
    started = time.perf_counter()
    task = client.new_task(path=folder)
    listing(task)
    report(f"{count:,} files: first checkpoint", (time.perf_counter() - started) * 1000)

    session, checkpoints, views, reverts = task.new_session(), [], [], []
    for run in range(RUNS):
        turn = HandOff(session)
        checkpoints.append(timed_ms(turn.__enter__))
        write(folder, sources(5, run))
        turn.__exit__()
        views.append(timed_ms(lambda: view(task)))
        reverts.append(timed_ms(lambda turn=turn: ok(turn.revert())))
    report("  Checkpoint before a turn", statistics.median(checkpoints))
    report("  Changes tab, 5 files changed", statistics.median(views))
    report("  Reverting 5 files", statistics.median(reverts))

    write(folder, sources(count // 5, "sweeping"))
    report("  Changes tab, a fifth changed: first view", timed_ms(lambda: view(task)))
    report("  The same, again", median_ms(lambda: view(task), RUNS))


def sources(count, version):
    return {
        f"src/{number // 100}/{number}.js": f"// {version}\n" + f"export const value = {number};\n" * 70
        for number in range(count)
    }


def view(task):
    task.client.page(f"/tasks/{task.id}/changes").raise_for_status()
