"""Time Orrery's gravity beside jzfmm's, on the same NVIDIA card and the same bodies."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jzfmm.config import FMMConfig, OpeningByAngle, PlummerKernel
from jzfmm.fmm import fast_multipole_method
from jztree.data import PosMass
from peers import Array, System, hernquist, write_bodies

SOFTENING = 1e-4
SAMPLES = 2000
# A card takes a fifth of a second to reach its full speed, so each code is run for longer than that.
REPEAT = 40
# The peer's orders and opening angles.
SETTINGS = [(5, 0.8), (6, 0.8), (7, 0.8)]
TOLERANCES = [1e-2, 1e-1]
STEP = 2.0**-30


def exact_pull(at: jax.Array, sources: jax.Array) -> jax.Array:
    apart = sources - at
    return jnp.mean(apart * (jnp.sum(apart**2, 1, keepdims=True) + SOFTENING**2) ** -1.5, 0)


def make_system(count: int) -> System:
    rng = np.random.default_rng(1)
    positions, masses = hernquist(rng, count)
    sample = rng.choice(count, SAMPLES, replace=False)
    with jax.enable_x64():
        sources, pull = jnp.asarray(positions), jax.jit(exact_pull)
        exact = np.array([pull(positions[body], sources) for body in sample])
    return System(positions, masses, sample, exact)


def time_jzfmm(system: System, order: int, angle: float) -> tuple[float, float]:
    """The best time, with the bodies on the card, and the 99th percentile of the error."""
    positions, masses = (jnp.asarray(it, jnp.float32) for it in (system.positions, system.masses))
    config = FMMConfig(p=order, opening=OpeningByAngle(angle), kernel=PlummerKernel(SOFTENING))
    seconds = []
    for _ in range(REPEAT):
        began = time.perf_counter()
        field = fast_multipole_method.jit(PosMass(pos=positions, mass=masses), cfg_fmm=config)
        field.values.block_until_ready()
        seconds.append(time.perf_counter() - began)
    accelerations: Array = np.asarray(field.force(), np.float64)
    return min(seconds), system.p99(accelerations)


def orrery(binary: Path, *arguments: object, **gravity: object) -> dict[str, Any]:
    gravity |= {"device": "gpu", "softening": SOFTENING}
    command = [str(binary.resolve()), *map(str, arguments), "--json", "--set=units=nbody"]
    command += [f"--set=gravity.{key}={value}" for key, value in gravity.items()]
    return dict(json.loads(subprocess.check_output(command)))


def time_step(binary: Path, bodies: Path, steps: int) -> float:
    """The difference of two runs, which leaves out their starts and outputs. The bodies barely move."""

    def run(count: int) -> float:
        end = count * STEP
        settings = [
            f"time.step={STEP}",
            f"time.end={end}",
            "output.every=1",
            "output.diagnostics=1",
        ]
        options = [f"--out={bodies.parent / 'run'}", "--force", *(f"--set={it}" for it in settings)]
        return float(orrery(binary, "run", bodies, *options)["seconds"])

    return (run(steps + 2) - run(2)) / steps


def time_orrery(binary: Path, bodies: Path, count: int) -> None:
    repeat = max(REPEAT * 1_000_000 // count, 12)
    for tolerance in TOLERANCES:
        own = orrery(binary, "forces", bodies, f"--repeat={repeat}", tolerance=tolerance)
        print(
            f"{count:,} Orrery, asked for {tolerance:.0e}: {own['seconds'] * 1e3:.1f} ms at "
            f"{own['error_p99']:.1e}, {own['seconds_with_transfer'] * 1e3:.0f} ms with the transfers"
        )
    step = time_step(binary, bodies, 15 * repeat)
    print(f"{count:,} Orrery's whole step, at the default tolerance: {step * 1e3:.1f} ms")
    if count <= 1_000_000:
        direct = orrery(binary, "forces", bodies, "--repeat=2", method="direct")
        print(f"{count:,} Orrery's direct sum: {count**2 / direct['seconds']:.3g} pairs a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--counts", type=int, nargs="+", default=[1_000_000, 10_000_000])
    arguments = parser.parse_args()
    for count in arguments.counts:
        system = make_system(count)
        with tempfile.TemporaryDirectory() as folder:
            bodies = Path(folder, "bodies.hdf5")
            write_bodies(bodies, system.positions, system.masses)
            time_orrery(arguments.binary, bodies, count)
        for order, angle in SETTINGS:
            seconds, p99 = time_jzfmm(system, order, angle)
            print(f"{count:,} jzfmm, order {order} at {angle}: {seconds * 1e3:.1f} ms at {p99:.1e}")


if __name__ == "__main__":
    main()
