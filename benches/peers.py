"""Time Orrery's gravity beside pytreegrav and fmm3dpy, on the same bodies and the same cores.

Each code is swept through its accuracy setting. Errors are measured here, against one direct sum,
and times are compared at equal 99th-percentile error.
"""

import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from charts import BAD, GOOD, OTHER, new_figure, save
from numpy.typing import NDArray
from timing import best_of, limit_threads

Array = NDArray[np.float64]
SAMPLES = 4000
# The errors at which each peer is compared.
COMPARISONS = [("pytreegrav", 1e-2), ("pytreegrav", 1e-3), ("fmm3dpy", 1e-6)]


@dataclass(frozen=True)
class System:
    """Unsoftened bodies, with the true accelerations (G = 1) of a sample."""

    positions: Array
    masses: Array
    sample: NDArray[np.int64]
    exact: Array

    def p99(self, accelerations: Array) -> float:
        miss = np.linalg.norm(accelerations[self.sample] - self.exact, axis=1)
        return float(np.percentile(miss / np.linalg.norm(self.exact, axis=1), 99))


@dataclass(frozen=True)
class Point:
    """One setting of one code. A `variant` is a family of settings that lie on one curve."""

    code: str
    variant: str
    p99: float
    seconds: float


def sphere(rng: np.random.Generator, radii: Array) -> Array:
    directions = rng.normal(size=(len(radii), 3))
    return np.asarray(directions * (radii / np.linalg.norm(directions, axis=1))[:, None])


def hernquist(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    root = np.sqrt(rng.uniform(0, 0.99, count))
    return sphere(rng, root / (1 - root)), np.full(count, 1 / count)


def plummer(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    radii = (rng.uniform(0, 0.99, count) ** (-2 / 3) - 1) ** -0.5
    return sphere(rng, radii), np.full(count, 1 / count)


def disc(rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    """A thin exponential disc in a halo of twenty times its mass, with half the bodies in each."""
    half = count // 2
    halo, masses = hernquist(rng, half)
    radii, angles = rng.gamma(2, 1, half), rng.uniform(0, 2 * np.pi, half)
    heights = rng.logistic(0, 0.025, half)
    stars = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])
    return np.vstack([6 * halo, stars]), np.concatenate([20 * masses, masses])


MODELS = {"hernquist": hernquist, "plummer": plummer, "disc": disc}


def make_system(model: str, count: int) -> System:
    import pytreegrav

    rng = np.random.default_rng(1)
    positions, masses = MODELS[model](rng, count)
    sample = rng.choice(len(masses), min(SAMPLES, len(masses)), replace=False)
    exact = pytreegrav.AccelTarget(
        positions[sample], positions, masses, method="bruteforce", parallel=True
    )
    return System(positions, masses, sample, exact)


def timed(repeat: int, system: System, solve: Callable[[], Array]) -> tuple[float, float]:
    accelerations, seconds = best_of(repeat, solve)
    return system.p99(accelerations), seconds


def sweep_pytreegrav(system: System, threads: int, repeat: int) -> Iterator[Point]:
    import pytreegrav

    for variant, angles in {"monopole": [1.0, 0.8, 0.62], "quadrupole": [1.0, 0.7, 0.5]}.items():
        quadrupole = variant == "quadrupole"
        solve = partial(
            pytreegrav.Accel,
            method="tree",
            parallel=threads > 1,
            quadrupole=quadrupole,
            group_size=32 if quadrupole else 8,
        )
        solve(system.positions[:1000], system.masses[:1000])  # Compiles it.
        for theta in angles:
            run = partial(solve, system.positions, system.masses, theta=theta)
            yield Point("pytreegrav", variant, *timed(repeat, system, run))


def sweep_fmm3dpy(system: System) -> Iterator[Point]:
    import fmm3dpy

    def solve(eps: float) -> Array:
        out = fmm3dpy.lfmm3d(eps=eps, sources=system.positions.T, charges=system.masses, pg=2)
        return np.asarray(4 * np.pi * out.grad.T)

    for eps in [1e-3, 1e-4, 1e-5, 1e-6]:
        point = Point("fmm3dpy", "", *timed(1, system, partial(solve, eps)))
        yield point
        if point.p99 <= 1e-6:
            break


def write_bodies(path: Path, positions: Array, masses: Array) -> None:
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs.update(
            NumPart_ThisFile=[0, len(masses)], MassTable=[0.0, 0.0], Time=0.0
        )
        file["PartType1/Coordinates"] = positions
        file["PartType1/Velocities"] = np.zeros_like(positions)
        file["PartType1/Masses"] = masses
        file["PartType1/ParticleIDs"] = np.arange(len(masses)) + 1


def sweep_orrery(system: System, binary: Path, threads: int, repeat: int) -> Iterator[Point]:
    with tempfile.TemporaryDirectory() as folder:
        bodies, forces = Path(folder, "bodies.hdf5"), Path(folder, "forces.csv")
        write_bodies(bodies, system.positions, system.masses)
        for tolerance in [1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 1e-4, 1e-5, 1e-6]:
            settings = ["units=nbody", "gravity.softening=0", "gravity.device=cpu"]
            settings.append(f"gravity.tolerance={tolerance}")
            command = [str(binary), "forces", str(bodies), f"--out={forces}", "--json"]
            options = [f"--threads={threads}", f"--repeat={repeat}"]
            options += [f"--set={setting}" for setting in settings]
            report = json.loads(subprocess.check_output([*command, *options]))
            accelerations = np.loadtxt(forces, delimiter=",", skiprows=1, usecols=(1, 2, 3))
            yield Point("Orrery", "", system.p99(accelerations), report["seconds"])


def curves(points: list[Point], code: str) -> list[list[Point]]:
    """The code's points for each variant, in order of rising error."""
    own = sorted((point for point in points if point.code == code), key=lambda point: point.p99)
    variants = sorted({point.variant for point in own})
    return [[point for point in own if point.variant == variant] for variant in variants]


def seconds_at(points: list[Point], code: str, p99: float) -> float:
    """The best time of any variant at this error, interpolated on logarithmic axes."""
    times = [
        np.interp(np.log(p99), np.log([p.p99 for p in curve]), np.log([p.seconds for p in curve]))
        for curve in curves(points, code)
        if curve[0].p99 <= p99
    ]
    return float(np.exp(min(times, default=math.nan)))


def draw(results: dict[str, list[Point]], path: Path) -> None:
    figure = new_figure(9.2, 3.4)
    panels = figure.subplots(1, len(results), sharex=True, sharey=True, squeeze=False)[0]
    colours = {"fmm3dpy": OTHER, "pytreegrav": BAD, "Orrery": GOOD}
    for panel, (model, points) in zip(panels, results.items(), strict=True):
        unit = seconds_at(points, "Orrery", 1e-2)
        for code, colour in colours.items():
            for number, curve in enumerate(curves(points, code)):
                errors, times = [p.p99 for p in curve], [p.seconds / unit for p in curve]
                label = f"{code} {curve[0].variant}".strip()
                panel.loglog(errors, times, "os"[number] + "-", ms=4, color=colour, label=label)
        panel.set(title=model.capitalize(), xlabel="99th-percentile force error")
        panel.minorticks_off()
        panel.yaxis.set_major_formatter("{x:g}×")
        panel.grid()
    panels[0].set_ylabel("Time, relative to Orrery at 1e-2")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower right", ncols=4)
    save(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orrery", type=Path, help="the orrery program")
    parser.add_argument("--counts", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="where to draw the last count's curves")
    arguments = parser.parse_args()
    threads, repeat = arguments.threads, arguments.repeat
    limit_threads(threads)

    print("| Bodies | Model | " + " | ".join(f"{c} at {e:.0e}" for c, e in COMPARISONS) + " |")
    print("| --- " * (2 + len(COMPARISONS)) + "|")
    results = {}
    for count in arguments.counts:
        for model in arguments.models:
            system = make_system(model, count)
            points = results[model] = [
                *sweep_orrery(system, arguments.orrery, threads, repeat),
                *sweep_pytreegrav(system, threads, repeat),
                *sweep_fmm3dpy(system),
            ]
            ratios = [
                f"{seconds_at(points, code, p99) / seconds_at(points, 'Orrery', p99):.1f}"
                for code, p99 in COMPARISONS
            ]
            print(f"| {count:,} | {model} | {' | '.join(ratios)} |", flush=True)
    if arguments.chart:
        draw(results, arguments.chart)


if __name__ == "__main__":
    main()
