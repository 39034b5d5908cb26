"""Times every feature through each interface, at three sizes, beside its peers.

`cases.py` lists them. Each side of each case has a process of its own. The record has one line of
JSON for each case, size and side; `report.py` ranks its gaps and draws it.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from cases import CASES, Case
from job import Job
from sides import HERE, INTERFACES, sides_of
from timing import Failure, limit_threads, take_turns

Row = dict[str, Any]


def job_of(case: Case, count: int, inputs: Path, out: Path) -> Job:
    source = case.source.format(n=count)
    if "." in source:
        source = str(inputs / source)
        if not Path(source).exists():
            # A process's peak memory counts that of its parent, so this one must stay small.
            command = [sys.executable, str(HERE / "inputs.py"), source]
            made = subprocess.run(command, capture_output=True, check=False)
            if made.returncode:
                raise Failure(made.stderr.decode())
    details = case.settings(count), case.numbers(count), case.pixels(count)
    return Job(case.task, case.variant, count, source, str(out / case.out), *details)


def lacks(name: str) -> bool:
    """Whether this machine is without what a case or a peer needs."""
    if name.endswith("WHFast512"):
        return "avx512f" not in Path("/proc/cpuinfo").read_text()
    return name.endswith("ffmpeg") and not shutil.which("ffmpeg")


def measure(case: Case, options: argparse.Namespace, inputs: Path) -> Iterator[Row]:
    sizes = sorted({max(case.sizes[0], round(size * options.scale)) for size in case.sizes})
    with ExitStack() as stack:
        sides = {
            name: stack.enter_context(closing(begin()))
            for name, begin in sides_of(case, options.programs).items()
            if re.search(options.sides, name) and not lacks(name)
        }
        for size in sizes:
            for side in sides.values():
                out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                side.prepare(job := job_of(case, size, inputs, out))
                if size == sizes[0]:
                    # The first call pays for imports and for compiling.
                    side.run(1)
                    side.prepare(job)
            for name, cost in take_turns(sides, options.turns).items():
                about = {"case": case.name, "size": size, "side": name, "threads": options.threads}
                yield about | cost._asdict()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="such as target/release, with examples/tasks")
    parser.add_argument("record", type=Path, help="the file to add to; later lines count")
    parser.add_argument("--only", default="", help="a pattern for the cases, as in files/read")
    parser.add_argument("--sides", default="", help=f"one for the sides: {INTERFACES} and peers")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the larger sizes")
    parser.add_argument("--turns", type=int, default=2, help="the most that each side takes")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--inputs", type=Path, help="a folder in which to keep the inputs")
    options = parser.parse_args()
    limit_threads(options.threads)
    cases = [case for case in CASES if re.search(options.only, case.name) and not lacks(case.name)]
    if not cases:
        parser.error(f"no case's name has `{options.only}` in it")
    failures = 0
    with tempfile.TemporaryDirectory() as scratch, options.record.open("a") as record:
        inputs = (options.inputs or Path(scratch)).resolve()
        inputs.mkdir(exist_ok=True)
        for case in cases:
            try:
                rows = list(measure(case, options, inputs))
            except Failure as failure:
                print(f"{case.name} failed:\n{failure}", file=sys.stderr, flush=True)
                failures += 1
                continue
            record.writelines(json.dumps(row) + "\n" for row in rows)
            record.flush()
            times = {row["side"]: f"{row['side']} {1e3 * row['cpu']:.4g} ms" for row in rows}
            print(f"{case.name}: {', '.join(times.values())}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
