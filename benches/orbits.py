"""Time Orrery's few-body integrators beside REBOUND, on the same bodies and one core.

Orrery is timed through `orrery run`, by its seconds of integration. The energy errors of both are
measured here, as the root mean square over the outputs.
"""

import argparse
import json
import math
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rebound
from numpy.typing import NDArray

# One row for each body: mass, position and velocity, with G = 1.
Array = NDArray[np.float64]
OUTPUTS = 20
GAUSS = 0.01720209895
DAY = GAUSS
YEAR = 365.25 * DAY


@dataclass(frozen=True)
class Problem:
    name: str
    bodies: Array
    end: float
    # Without one, both codes use IAS15.
    step: float | None = None
    peer: str = "ias15"
    # Orrery's step, as a share of the peer's, which keeps its error within three times the peer's.
    share: float = 1.0


def solar_system(orrery: Path) -> Array:
    text = subprocess.run([orrery, "scenes", "solar-system"], capture_output=True, check=True)
    entries = tomllib.loads(text.stdout.decode())["bodies"]
    rows = np.array([[body["mass"], *body["position"], *body["velocity"]] for body in entries])
    rows[:, 4:] /= GAUSS
    return rows


def centred(rows: Array) -> Array:
    rows = rows.copy()
    rows[:, 1:] -= np.average(rows[:, 1:], axis=0, weights=rows[:, 0])
    return rows


def belt(count: int, inner: float, outer: float, mass: float = 0.0) -> Array:
    """Bodies on nearly circular, nearly flat orbits about a unit mass."""
    rng = np.random.default_rng(1)
    radius, angle = rng.uniform(inner, outer, count), rng.uniform(0, 2 * math.pi, count)
    outward = np.stack([np.cos(angle), np.sin(angle), np.zeros(count)], axis=1)
    velocity = np.cross([0, 0, 1], outward) + rng.normal(0, 0.04, (count, 3))
    return np.column_stack(
        [np.full(count, mass), outward * radius[:, None], velocity / np.sqrt(radius)[:, None]]
    )


def cluster(count: int) -> Array:
    rng = np.random.default_rng(1)
    return np.column_stack(
        [np.full(count, 1 / count), rng.normal(0, 0.6, (count, 3)), rng.normal(0, 0.4, (count, 3))]
    )


def problems(orrery: Path, scale: float) -> list[Problem]:
    planets = solar_system(orrery)
    giants = centred(planets[[0, 5, 6, 7, 8]])
    burrau = np.zeros((3, 7))
    burrau[:, :3] = [[3, 1, 3], [4, -2, -1], [5, 1, -1]]
    twentieth = 11.862 * YEAR / 20

    def mapped(
        name: str, bodies: Array, step: float, steps: float, peer: str, share: float = 1.0
    ) -> Problem:
        # Outputs a whole number of Jupiter's orbits apart would all catch the same error.
        between = round(steps * scale / OUTPUTS / 20) * 20 + 7
        return Problem(name, bodies, step * OUTPUTS * between, step, peer, share)

    def with_tracers(inner: float, outer: float) -> Problem:
        bodies = np.vstack([giants, belt(10_000, inner, outer)])
        name = f"4 planets, 10,000 tracers at {inner:g} to {outer:g} au"
        return mapped(name, bodies, twentieth, 10_000, "whfast", 0.75)

    embryos = centred(np.vstack([[1, 0, 0, 0, 0, 0, 0], belt(200, 0.7, 3, 1e-7)]))
    return [
        Problem("outer planets, 1e5 years", giants, 1e5 * YEAR * scale),
        Problem("Burrau's problem", burrau, 70),
        Problem("100 stars", centred(cluster(100)), 2 * scale),
        mapped("4 planets", giants, twentieth, 2e6, "whfast", 0.75),
        mapped("8 planets", centred(planets), 5 * DAY, 1e6, "whfast", 0.92),
        mapped("8 planets", centred(planets), 5 * DAY, 1e6, "whfast512", 0.92),
        with_tracers(36, 50),
        with_tracers(2.2, 3.3),
        mapped("200 embryos", embryos, 8 * DAY, 4000, "trace"),
    ]


def rms(errors: list[float]) -> float:
    return math.sqrt(sum(error * error for error in errors) / len(errors))


def run_orrery(orrery: Path, problem: Problem, threads: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        table, run = Path(name, "bodies.csv"), Path(name, "run")
        np.savetxt(table, problem.bodies, "%.17g", ",", header="mass,x,y,z,vx,vy,vz", comments="")
        settings = [
            "units=nbody",
            f"time.end={problem.end!r}",
            "time.max_energy_error=1",
            f"output.every={problem.end!r}",
            f"output.diagnostics={problem.end / OUTPUTS!r}",
            f"time.integrator={'wisdom-holman' if problem.step else 'ias15'}",
            *([f"time.step={problem.step * problem.share!r}"] if problem.step else []),
        ]
        command: list[str | Path] = [orrery, "run", table, "--out", run, "--json"]
        command += [f"--threads={threads}", *(f"--set={setting}" for setting in settings)]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        rows = np.genfromtxt(run / "diagnostics.csv", delimiter=",", names=True)
        return report["seconds"], rms(list(rows["energy_error"][1:]))


def run_rebound(problem: Problem) -> tuple[float, float]:
    simulation = rebound.Simulation()
    for mass, x, y, z, vx, vy, vz in problem.bodies:
        simulation.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.integrator = problem.peer
    if not problem.bodies[:, 0].all():
        simulation.N_active = int(np.count_nonzero(problem.bodies[:, 0]))
    if problem.step:
        simulation.dt = problem.step
    if problem.peer == "whfast":
        simulation.integrator.safe_mode = 0
        simulation.integrator.corrector = 11
    if problem.peer == "whfast512" and problem.step:
        simulation.exact_finish_time = 0
        simulation.integrator.corrector = 17
        simulation.integrator.concatenate_steps = round(problem.end / OUTPUTS / problem.step)
    at_start, seconds, errors = simulation.energy(), 0.0, []
    for output in range(1, OUTPUTS + 1):
        began = time.perf_counter()
        end = problem.end * output / OUTPUTS
        if problem.peer == "whfast512":
            simulation.steps(1)
        else:
            simulation.integrate(end, exact_finish_time=int(problem.step is None))
        seconds += time.perf_counter() - began
        errors.append(simulation.energy() / at_start - 1)
    return seconds, rms(errors)


def best(repeats: int, run: Callable[[], tuple[float, float]]) -> tuple[float, float]:
    return min(run() for _ in range(repeats))


def compare(orrery: Path, problem: Problem, repeats: int) -> str:
    theirs, their_error = best(repeats, lambda: run_rebound(problem))
    ours, our_error = best(repeats, lambda: run_orrery(orrery, problem, 1))
    line = f"{problem.name}: {theirs / ours:.1f} times {problem.peer} ({ours:.3g} s)"
    line += f", energy error {our_error:.1e} beside {their_error:.1e}"
    if len(problem.bodies) > 1000:
        on_two, _ = best(repeats, lambda: run_orrery(orrery, problem, 2))
        line += f"; two threads are {ours / on_two:.2f} times as fast"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orrery", type=Path, help="the orrery binary")
    parser.add_argument("--scale", type=float, default=1, help="shortens or lengthens the runs")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="takes the problems whose names hold this")
    arguments = parser.parse_args()
    has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text()
    for problem in problems(arguments.orrery, arguments.scale):
        if arguments.only in problem.name and (has_avx512 or problem.peer != "whfast512"):
            print(compare(arguments.orrery, problem, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
