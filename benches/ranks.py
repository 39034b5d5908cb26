"""Time ranks of one thread beside one rank of many, on one machine, under Open MPI.

It needs a build with the feature `mpi`, and as many idle cores as ranks.
"""

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
# The arguments are a folder and a command. A file in the folder gets the command's peak memory.
WITH_PEAK = """import os, pathlib, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
pathlib.Path(sys.argv[1], str(os.getpid())).write_text(str(1024 * usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))"""
# At ten million bodies, one has a softening like their spacing, and the other a far wider one.
SCENES = {"hernquist": ["gravity.softening=0.01"], "collision": []}
# How long each is run.
SPANS = {"hernquist": 0.0006, "collision": 0.004}
GADGET_TIMES = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0]
Report = dict[str, Any]


@dataclass
class Bench:
    """A binary, and the largest job to give it."""

    orrery: Path
    cores: int
    count: int
    scenes: list[str]
    galaxies: Path | None

    def launch(self, ranks: int, threads: int, words: list[Any], *settings: str) -> Report:
        """The command's report, with the most memory that any rank took as `peak`."""
        command = [
            self.orrery,
            *words,
            "--json",
            f"--threads={threads}",
            "--set=gravity.device=cpu",
        ]
        command += [f"--set={setting}" for setting in settings]
        with tempfile.TemporaryDirectory() as peaks:
            command = [sys.executable, "-c", WITH_PEAK, peaks, *command]
            launcher = [*MPIRUN, "-n", ranks] if ranks > 1 else []
            done = subprocess.run([*map(str, launcher + command)], capture_output=True, check=False)
            if done.returncode != 0:
                sys.exit(done.stderr.decode())
            peak = max(int(file.read_text()) for file in Path(peaks).iterdir())
        return {**json.loads(done.stdout), "peak": peak}

    def forces(self, ranks: int, threads: int, scene: str, count: int, *settings: str) -> Report:
        words = ["forces", scene, "--repeat=3"]
        return self.launch(ranks, threads, words, f"count={count}", *SCENES[scene], *settings)

    def run(self, ranks: int, threads: int, scene: str) -> Report:
        times = [
            f"{key}={SPANS[scene]}" for key in ["time.end", "output.every", "output.diagnostics"]
        ]
        with tempfile.TemporaryDirectory() as folder:
            words = ["run", scene, "--out", folder]
            return self.launch(ranks, threads, words, f"count={self.count}", *SCENES[scene], *times)

    def compare(self, name: str, threads: Report, ranks: Report) -> None:
        speed, memory = threads["seconds"] / ranks["seconds"], ranks["peak"] / threads["peak"]
        print(
            f"{name}: {speed:.0%} of the speed ({threads['seconds']:.3f} s, {ranks['seconds']:.3f} s),"
            f" {memory * self.cores:.2f} times its share of {threads['peak'] / 1e6:.0f} MB"
        )


def tolerance(bench: Bench) -> None:
    """The 99th percentile of the force error, over the tolerance."""
    for scene, limit in [("hernquist", 1e-2), ("collision", 1e-3)]:
        for ranks in sorted({1, 2, 3, 4, bench.cores}):
            threads, setting = max(bench.cores // ranks, 1), f"gravity.tolerance={limit}"
            error = bench.forces(ranks, threads, scene, bench.count // 20, setting)["error_p99"]
            print(f"{scene} at {limit} on {ranks}: {error / limit:.2f}")


def strong(bench: Bench) -> None:
    """One evaluation of every force, on ranks beside threads."""
    for scene in bench.scenes:
        threads = bench.forces(1, bench.cores, scene, bench.count)
        ranks = bench.forces(bench.cores, 1, scene, bench.count)
        bench.compare(scene, threads, ranks)
        print(f"  sent {ranks['bytes_sent'] / 1e6:.1f} MB, error {ranks['error_p99']:.1e}")


def softening(count: int) -> str:
    """The setting that keeps the Hernquist sphere's softening in proportion to its spacing."""
    return f"gravity.softening={0.01 * (1e7 / count) ** (1 / 3):.3}"


def weak(bench: Bench) -> None:
    """The cost of a body, with as many on each rank."""
    each, alone = bench.count // 10, None
    for ranks in sorted({1, min(4, bench.cores), bench.cores}):
        report = bench.forces(ranks, 1, "hernquist", each * ranks, softening(each * ranks))
        alone = alone or report
        cost, memory = (report[key] / alone[key] for key in ["seconds", "peak"])
        print(
            f"{ranks} ranks: {cost:.2f} times the cost ({report['seconds']:.3f} s), {memory:.2f} times"
            f" the memory, {report['bytes_sent'] / each:.1f} bytes sent for each body"
        )


def crammed(bench: Bench) -> None:
    """The same with a fixed softening, within which more bodies cost more on any machine."""
    each = bench.count // 10
    alone = bench.forces(1, 1, "hernquist", each)["seconds"]
    for ranks, threads in [(bench.cores, 1), (1, bench.cores)]:
        seconds = bench.forces(ranks, threads, "hernquist", each * bench.cores)["seconds"]
        print(f"{ranks} ranks of {threads} threads: {seconds / alone:.2f} times the cost")


def crowd(bench: Bench) -> None:
    """What the machine itself adds: the cost of a body when each core has a job of its own."""
    each = bench.count // 10

    def seconds(_: int) -> float:
        words = ["forces", "hernquist", "--repeat=3"]
        return float(bench.launch(1, 1, words, f"count={each}", softening(each))["seconds"])

    alone = seconds(0)
    with ThreadPoolExecutor(bench.cores) as pool:
        print(f"{max(pool.map(seconds, range(bench.cores))) / alone:.2f} times the cost")


def steps(bench: Bench) -> None:
    """Runs with a step for each body, on ranks beside threads."""
    for scene in bench.scenes:
        threads, ranks = bench.run(1, bench.cores, scene), bench.run(bench.cores, 1, scene)
        bench.compare(f"{scene}, {threads['steps']} and {ranks['steps']} steps", threads, ranks)


def separation(table: Path) -> float:
    """The distance between the medians of the two discs of GADGET's collision."""
    with table.open() as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))
    discs = [
        [row for row in rows if 0 < int(row["id"]) - low <= 10_000] for low in [40_000, 50_000]
    ]
    centres = [[statistics.median(float(row[x]) for row in disc) for x in "xyz"] for disc in discs]
    return math.dist(*centres)


def gadget(bench: Bench) -> None:
    """The separation of the discs in GADGET's collision, in kpc, every half a unit of time."""
    if bench.galaxies is None:
        return print("left out, as ORRERY_SNAPSHOTS is not set")
    settings = ["units=galactic", "gravity.softening.halo=1.0", "gravity.softening.disc=0.4"]
    settings += ["time.end=3", "output.every=0.5"]
    for ranks, threads in [(1, bench.cores), (bench.cores, 1)]:
        with tempfile.TemporaryDirectory() as folder:
            run, table, course = Path(folder, "run"), Path(folder, "table.csv"), []
            report = bench.launch(ranks, threads, ["run", bench.galaxies, "--out", run], *settings)
            for time in GADGET_TIMES:
                convert = [bench.orrery, "convert", f"{run}@{time}", table, "--force"]
                subprocess.run([*map(str, convert)], capture_output=True, check=True)
                course.append(f"{separation(table):.2f}")
        error, seconds = report["energy_error"], report["seconds"]
        print(f"{ranks} ranks: {', '.join(course)}; energy error {error:.1e}, {seconds:.1f} s")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in [tolerance, strong, weak, crammed, crowd, steps, gadget]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orrery", type=Path)
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--count", type=int, default=10_000_000)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    snapshots = os.environ.get("ORRERY_SNAPSHOTS")
    galaxies = Path(snapshots, "galaxy_littleendian.dat") if snapshots else None
    bench = Bench(
        arguments.orrery.resolve(), arguments.cores, arguments.count, arguments.scenes, galaxies
    )
    for name in arguments.parts:
        print(f"\n{PARTS[name].__doc__}", flush=True)
        PARTS[name](bench)


if __name__ == "__main__":
    main()
