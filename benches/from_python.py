"""Time Orrery from Python: beside the Rust library, and beside REBOUND for the cost of a call.

The library is timed through the `orrery` program, by the seconds that it reports for its forces or
its integration. Python is timed around the whole call. The two take turns, and the best counts.
"""

import argparse
import json
import logging
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orrery_sim as orrery
import rebound

FIRST_LINES = """
import numpy, orrery_sim as orrery
positions = numpy.random.default_rng(1).normal(size=(1000, 3))
masses = numpy.full(1000, 1e-3)
a = orrery.accelerations(positions, masses, softening=0.01, tolerance=1e-3)
sim = orrery.Simulation.from_scene("collision", {"count": %d})
sim.advance_to("1 Gyr")
assert a.shape == (1000, 3) and numpy.asarray(sim.render()).max() > 200
"""
# A scene, and the settings that make its run last about a second.
RUNS: list[tuple[str, dict[str, Any]]] = [
    ("solar-system", {"time.integrator": "wisdom-holman", "time.step": 5, "time.end": 5e6}),
    ("solar-system", {"time.integrator": "ias15", "time.end": 1e5}),
    ("cluster", {"time.end": 2}),
    ("plummer", {"count": 1000, "time.step": 0.01, "time.end": 20}),
    ("plummer", {"count": 1_000_000, "time.step": 1 / 128, "time.end": 4 / 128}),
]


def program_seconds(program: Path, *arguments: object) -> float:
    command = [str(program), *map(str, arguments), "--json"]
    return float(
        json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["seconds"]
    )


def best(call: Callable[[], object], repeat: int, number: int = 1) -> float:
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def forces(program: Path, folder: Path, count: int, tolerance: float, turns: int) -> float:
    """Python's time for one evaluation, over the library's."""
    path, repeat = folder / "bodies.hdf5", max(2, 200_000 // count)
    sphere = orrery.Simulation.from_scene("hernquist", count=count).snapshot()
    sphere.write(path, overwrite=True)
    call = partial(
        orrery.accelerations,
        np.ascontiguousarray(sphere.positions),
        sphere.masses,
        softening=float(sphere.softenings[0]),
        tolerance=tolerance,
    )
    command = ["forces", path, f"--repeat={repeat}", f"--set=gravity.tolerance={tolerance}"]
    pairs = [(best(call, repeat), program_seconds(program, *command)) for _ in range(turns)]
    python, rust = np.min(pairs, axis=0)
    return float(python / rust)


def integration(program: Path, folder: Path, scene: str, keys: dict[str, Any], turns: int) -> float:
    """Python's time for `advance_to`, over the library's."""
    once = {"output.every": keys["time.end"], "output.diagnostics": keys["time.end"]}
    settings = [f"--set={key}={value}" for key, value in (keys | once).items()]
    command = ["run", scene, f"--out={folder / 'run'}", "--force", *settings]
    pairs = []
    for _ in range(turns):
        call = partial(orrery.Simulation.from_scene(scene, keys).advance_to, progress=False)
        pairs.append((best(call, 1), program_seconds(program, *command)))
    python, rust = np.min(pairs, axis=0)
    return float(python / rust)


def one_step(ours: Any, theirs: str) -> tuple[float, float]:
    """REBOUND's time over Orrery's, for a call of one step and for a call to a time one step on."""
    planets = orrery.Simulation.from_scene("solar-system").snapshot()[[0, 5, 6]]
    step = 200.0
    sim = orrery.Simulation.from_scene(planets, integrator=ours, step=step)
    peer = rebound.Simulation()
    peer.G, peer.dt, peer.integrator = sim.units.G, step, theirs
    if theirs == "whfast":
        peer.integrator.safe_mode = 0
    if theirs == "ias15":
        peer.integrator.epsilon = 0
    for m, (x, y, z), (vx, vy, vz) in zip(sim.masses, sim.positions, sim.velocities, strict=True):
        peer.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    sim.set(max_energy_error=1)
    calls = [
        lambda: peer.steps(1),
        lambda: sim.step(1),
        lambda: peer.integrate(peer.t + step),
        lambda: sim.advance_to(sim.time + step),
    ]
    seconds = np.min([[best(call, 2, 2000) for call in calls] for _ in range(5)], axis=0)
    return seconds[0] / seconds[1], seconds[2] / seconds[3]


def try_wheel(wheel: Path, folder: Path, count: int) -> None:
    subprocess.run([sys.executable, "-m", "venv", folder / "clean"], check=True)
    python = folder / "clean/bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", wheel.resolve()], check=True)
    subprocess.run([python, "-I", "-c", FIRST_LINES % count], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orrery", type=Path, help="the orrery program, built like the package")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--wheel", type=Path, help="a wheel to try in a clean environment")
    arguments = parser.parse_args()
    program, turns = arguments.orrery, arguments.turns
    logging.getLogger("orrery_sim").setLevel(logging.ERROR)

    print("| Three bodies | REBOUND over Orrery: one step | to a time one step on |")
    print("| --- | --- | --- |")
    for ours, theirs in [("ias15", "ias15"), ("wisdom-holman", "whfast"), ("leapfrog", "leapfrog")]:
        print("| {} | {:.2f} | {:.2f} |".format(ours, *one_step(ours, theirs)), flush=True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("\n| Call | Python's time over the library's |\n| --- | --- |")
        for count in [1000, 1_000_000]:
            for tolerance in [1e-2, 1e-3]:
                ratio = forces(program, folder, count, tolerance, turns)
                print(f"| Forces on {count:,} bodies at {tolerance} | {ratio:.2f} |", flush=True)
        for scene, keys in RUNS:
            ratio = integration(program, folder, scene, keys, turns)
            print(f"| `{scene}` with {keys} | {ratio:.2f} |", flush=True)
        if arguments.wheel:
            try_wheel(arguments.wheel, folder, 100_000)
            print("\nThe wheel ran a collision of 100,000 bodies in a clean environment.")


if __name__ == "__main__":
    main()
