"""Times checkpoints and the Changes tab on a small and a very large folder: python -m bench.review"""

import statistics
import tempfile
import time
from pathlib import Path

from bench.serving import served
from tests.review.folders import HandOff, listing, write
from tests.support.client import ok

SIZES = (200, 50_000)
RUNS = 7


def main():
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as (client, _server):
        for count in SIZES:
            print(f"{count} files")
            measure(client, Path(folder) / str(count), count)


def measure(client, folder, count):
    write(folder, sources(count, "first"))
    started = time.perf_counter()
    task = client.new_task(path=folder)
    listing(task)
    report("first checkpoint", [time.perf_counter() - started])

    session, checkpoints, views, reverts = task.new_session(), [], [], []
    for run in range(RUNS):
        turn = HandOff(session)
        checkpoints.append(timed(turn.__enter__))
        write(folder, sources(5, run))
        turn.__exit__()
        views.append(timed(view, task))
        reverts.append(timed(lambda turn=turn: ok(turn.revert())))
    report("checkpoint before a turn", checkpoints)
    report("Changes tab, 5 files changed", views)
    report("revert of 5 files", reverts)

    write(folder, sources(count // 5, "sweeping"))
    report(f"Changes tab, {count // 5} files changed, first view", [timed(view, task)])
    report("the same, again", [timed(view, task) for _run in range(RUNS)])


def sources(count, version):
    return {
        f"src/{number // 100}/{number}.js": f"// {version}\n" + f"export const value = {number};\n" * 70
        for number in range(count)
    }


def view(task):
    task.client.page(f"/tasks/{task.id}/changes").raise_for_status()


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def report(what, seconds):
    print(f"  {what}: {statistics.median(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
