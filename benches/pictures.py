"""Time Orrery's renderer beside swiftsimio and py-sphviewer2, and its sizes beside SciPy's cKDTree.

All draw the same tilted disc on the same cores, with no GPU, from arrays in memory to an array in
memory. Each peer's smoothing lengths are scaled so that its kernel is as broad as Orrery's.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import sphviewer2
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from swiftsimio.visualisation.projection_backends import backends, backends_parallel

SIDE = 1024
Array = NDArray[np.float64]
# Takes positions within the unit cube and smoothing lengths, and gives the bodies in each pixel.
Painter = Callable[[Array, Array], Array]


def disc(count: int) -> Array:
    """An exponential disc tilted by 45 degrees, in a view that is 12 scale lengths wide."""
    random = np.random.default_rng(1)
    radius = random.gamma(2.0, 1.0, 2 * count)
    radius = radius[radius < 5.8][:count]
    angle, height = random.uniform(0, 2 * np.pi, count), random.logistic(0, 0.05, count)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    return np.array([x, (y + height) / np.sqrt(2), (height - y) / np.sqrt(2)]) / 12


def with_swiftsimio(scatter: Callable[..., Array], at: Array, lengths: Array) -> Array:
    masses = np.full(len(lengths), SIDE**-2, np.float32)
    return scatter(at[0], at[1], masses, lengths.astype(np.float32), SIDE)


def with_sphviewer(threads: int, at: Array, lengths: Array) -> Array:
    masses = np.full(len(lengths), SIDE**-2)
    options = {"periodic": False, "r_max": SIDE.bit_length() - 1, "num_threads": threads}
    return np.asarray(sphviewer2.render(*at, lengths, masses, 1.0, **options)[0])


def length_for_unit_size(paint: Painter) -> float:
    """The smoothing length that gives a standard deviation of 1, measured on one body."""
    length = 0.02
    profile = paint(np.full((3, 1), 0.5), np.array([length])).sum(axis=0)
    return length / float(np.sqrt(np.cov(np.arange(SIDE) / SIDE, aweights=profile, ddof=0)))


def sizes_with_scipy(at: Array, threads: int) -> Array:
    """In the tree's own order, in which it answers faster."""
    tree = cKDTree(at.T, balanced_tree=False)
    distances, _ = tree.query(tree.data[tree.indices], k=33, workers=threads)
    sizes = np.empty(len(distances))
    sizes[tree.indices] = 0.5 * np.sqrt(np.einsum("ij,ij->i", distances, distances) / 32)
    return sizes


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def ask(timer: subprocess.Popen[str], job: str) -> float:
    assert timer.stdin and timer.stdout
    print(job, file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def best_times(jobs: dict[str, Callable[[], float]], repeats: int) -> dict[str, float]:
    """The jobs take turns, so that a change in the machine's pace falls on them all."""
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(repeats)]
    return {name: min(times[name] for times in rounds) for name in jobs}


def report(times: dict[str, float], ours: str) -> None:
    for name, taken in times.items():
        print(f"  {name:28} {taken:8.4f} s  {taken / times[ours]:6.2f} times Orrery's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timer", help="the example `pictures`, built for release")
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    threads = len(os.sched_getaffinity(0))
    at = disc(arguments.count)
    painters: dict[str, Painter] = {"py-sphviewer2": partial(with_sphviewer, threads)}
    for name in ["fast", "nested"]:
        painters[f"swiftsimio {name}"] = partial(with_swiftsimio, backends[name])
        painters[f"swiftsimio {name}, parallel"] = partial(with_swiftsimio, backends_parallel[name])

    with tempfile.TemporaryDirectory() as folder:
        at.tofile(Path(folder, "positions"))
        command, pipe = [arguments.timer, folder], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as timer:
            ask(timer, "colour")
            sizes = np.fromfile(Path(folder, "sizes"))
            print(f"{arguments.count} bodies at {SIDE} pixels square, on {threads} cores")
            print(f"  Orrery keeps {np.fromfile(Path(folder, 'picture')).sum() / len(sizes):.5f}")
            jobs: dict[str, Callable[[], float]] = {
                "Orrery": partial(ask, timer, "density"),
                "Orrery, in three colours": partial(ask, timer, "colour"),
            }
            for name, paint in painters.items():
                work = partial(paint, at + 0.5, sizes * length_for_unit_size(paint))
                print(f"  {name} keeps {work().sum() / len(sizes):.5f}")
                jobs[name] = partial(seconds, work)
            report(best_times(jobs, arguments.repeats), "Orrery")

            scipy = partial(sizes_with_scipy, at, threads)
            print(f"Sizes, which differ from SciPy's by {np.abs(sizes / scipy() - 1).max():.0e}")
            jobs = {"Orrery": partial(ask, timer, "neighbours"), "cKDTree": partial(seconds, scipy)}
            report(best_times(jobs, max(1, arguments.repeats // 2)), "Orrery")


if __name__ == "__main__":
    main()
