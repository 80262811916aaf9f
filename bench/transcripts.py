"""Exports generated Claude Code transcripts: python -m bench.transcripts [MEGABYTES...]"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import uuid
from itertools import count
from pathlib import Path

from bench import targets
from bench.figures import report
from bench.peers import program

PEER = "claude-code-transcripts"
RUNS = 5
FOLDER = "/home/ada/code/shop"
# Real code to read and edit, the same on any machine with this Python.
CODE = [
    line
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for line in path.read_text(errors="replace").splitlines()
]
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"""


def main(sizes=(10,)):
    peer = shutil.which(PEER) or program(PEER)
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, "session.jsonl"), f"{scratch}/out"
        ours = [sys.executable, "-m", "kandev", "share", "export", file, "--out", out]
        theirs = [peer, "json", file, "-o", f"{out}-peer"]
        # As after an install: the first runs compile the modules, and the scanner's rules.
        environment = os.environ | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": f"{scratch}/compiled",
        }
        write(file, 0.1)
        for command in (ours, ours, theirs):
            run(command, environment)
        for megabytes in sizes:
            write(file, megabytes)
            if megabytes == 10:
                runs = [(run(ours, environment), run(theirs, environment)) for _ in range(RUNS)]
                seconds, baseline = (statistics.median(pair[side][0] for pair in runs) for side in (0, 1))
                report(targets.EXPORT, seconds, baseline=f"{PEER}: {baseline:.2f} s")
                report("The same, against that peer", seconds / baseline, "×")
                peak = runs[0][0][1]
            else:
                seconds, peak = run(ours, environment)
                report(f"Export a {megabytes:g} MB Claude Code transcript", seconds, "s CPU")
            report(f"Peak memory for {megabytes:g} MB", peak, "MiB")


def write(file, megabytes):
    chance, parent = random.Random(1), None
    with file.open("w", encoding="utf-8") as out:
        for number in count():
            for role, content, extra in turn(number, chance):
                own = str(uuid.UUID(int=chance.getrandbits(128)))
                message = {"role": role, "content": content}
                if role == "assistant":
                    usage = {"input_tokens": 4, "cache_read_input_tokens": 51234, "output_tokens": 180}
                    message |= {"id": f"msg_{own[:24]}", "model": "claude-sonnet-4-5", "usage": usage}
                record = {"parentUuid": parent, "isSidechain": False, "userType": "external", "cwd": FOLDER}
                record |= {"sessionId": "bench", "version": "2.0.55", "gitBranch": "main", "type": role}
                record |= {"message": message, "uuid": own, "timestamp": "2026-01-05T10:00:00.000Z"}
                print(json.dumps(record | extra, ensure_ascii=False), file=out)
                parent = own
            if out.tell() >= megabytes * 1e6:
                return


def turn(number, chance):
    def code(lines):
        start = chance.randrange(len(CODE) - lines)
        return "\n".join(CODE[start : start + lines])

    def tool(name, arguments, output, details):
        call_id = f"toolu_{number}_{name}"
        yield "assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}], {}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        yield "user", [result], {"toolUseResult": details}

    path, source, old, new = f"{FOLDER}/shop/part_{number}.py", code(120), code(5), code(7)
    numbered = "\n".join(f"{place:6}→{line}" for place, line in enumerate(source.splitlines(), 1))
    lines = [*(f"-{line}" for line in old.splitlines()), *(f"+{line}" for line in new.splitlines())]
    hunk = {"oldStart": 9, "oldLines": 5, "newStart": 9, "newLines": 7, "lines": lines}
    tests = "\n".join(f"tests/test_{number}.py::test_case_{case} PASSED" for case in range(20))
    answer = f"Part {number} is **fixed** ✅\n\n- `part_{number}.py` rounds once\n- The tests pass 🎉\n\n```python\n{code(6)}\n```"
    yield "user", f"The total in part {number} is off by a cent. Find out why, and fix it.", {}
    yield "assistant", [{"type": "thinking", "thinking": code(10), "signature": "x" * 400}], {}
    yield "assistant", [{"type": "text", "text": f"I'll read `part_{number}.py` first."}], {}
    yield from tool("Read", {"file_path": path}, numbered, {"file": {"filePath": path, "content": source}})
    edit = {"file_path": path, "old_string": old, "new_string": new}
    yield from tool(
        "Edit", edit, f"{path} has been updated.", {"originalFile": source, "structuredPatch": [hunk]}
    )
    yield from tool("Bash", {"command": f"pytest -v tests/test_{number}.py"}, tests, {"stdout": tests})
    yield "assistant", [{"type": "text", "text": answer}], {}


def run(command, environment):
    """Its CPU seconds and its peak memory in MiB."""
    # From a small process, because a child's peak begins at its parent's.
    usage = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command], env=environment)
    seconds, peak = map(float, usage.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    main([float(size) for size in sys.argv[1:]] or [10, 100])
