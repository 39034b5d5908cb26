"""Writes the suite's inputs. Each argument is a file to write, named RECIPE-COUNT.EXTENSION.

They are seeded, and none is a scene or a model that Orrery's constants were tuned on, but for the
planets, on which the peers are usually quoted.
"""

import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import orrery_sim as orrery
from numpy.typing import NDArray

SEED = 7351
GAUSS = 0.01720209895
Array = NDArray[np.float64]


def galaxy(count: int) -> orrery.Snapshot:
    """A galaxy with a steep bulge, and a satellite that falls in."""
    main = {
        "model": "galaxy",
        "count": 17,
        "disc": {"mass": 3.7, "radius": 2.6, "height": 0.45},
        "bulge": {"profile": "dehnen", "gamma": 1.3, "mass": 0.8, "radius": 0.9},
        "halo": {"profile": "nfw", "mass": 70, "radius": 16, "concentration": 11},
    }
    satellite = {"model": "king", "w0": 5, "species": "halo", "count": 3, "mass": 4, "radius": 1.1}
    satellite |= {"position": [31, -12, 19], "velocity": [-90, 110, -20]}
    return drawn({"units": "galactic", "count": count, "bodies": [main, satellite]})


def cluster(count: int) -> orrery.Snapshot:
    """Stars of many masses, a tenth of them in binaries, with G = 1."""
    model = {"model": "cluster", "profile": "king", "w0": 5, "count": count, "imf": "kroupa"}
    return drawn({"bodies": [model | {"max_mass": 15, "binary_fraction": 0.05}]})


def drawn(scene: dict[str, Any]) -> orrery.Snapshot:
    return orrery.Simulation.from_scene(scene, seed=SEED, device="cpu").snapshot()


def point_masses(rows: Array) -> orrery.Snapshot:
    """From rows of mass, position and velocity, with G = 1."""
    states = rows[:, 1:] - np.average(rows[:, 1:], axis=0, weights=rows[:, 0])
    return orrery.Snapshot(states[:, :3], states[:, 3:], rows[:, 0], softening=0)


def stars(count: int) -> orrery.Snapshot:
    """A lopsided cloud of unequal masses."""
    random = np.random.default_rng(SEED)
    states = random.normal(size=(count, 6)) * [0.8, 0.6, 0.4, 0.4, 0.4, 0.4]
    return point_masses(np.column_stack([random.uniform(0.2, 1.8, count) / count, states]))


def planets(count: int) -> Array:
    """The Sun with Jupiter and Saturn, the giants or all eight, in au and in days of 1 / GAUSS."""
    now = orrery.Simulation.from_scene("solar-system")
    rows = np.column_stack([now.masses, now.positions, now.velocities / GAUSS])
    return rows if count == 8 else rows[[0, *range(5, 5 + count)]]


def belt(count: int, inner: float, outer: float, mass: float) -> Array:
    """Bodies on nearly circular, nearly flat orbits about a unit mass."""
    random = np.random.default_rng(SEED)
    radius, angle = random.uniform(inner, outer, (count, 1)), random.uniform(0, 2 * np.pi, count)
    outward = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(count)])
    velocity = np.cross([0, 0, 1], outward) + random.normal(0, 0.04, (count, 3))
    return np.column_stack([np.full(count, mass), outward * radius, velocity / np.sqrt(radius)])


def tilted_disc(count: int) -> orrery.Snapshot:
    """An exponential disc in a view of unit width. The softenings are sizes that suit the density."""
    random, length, height = np.random.default_rng(SEED), 1 / 12, 1 / 240
    radius = random.gamma(2, length, 2 * count)
    radius = radius[radius < 5.8 * length][:count]
    angle, z = random.uniform(0, 2 * np.pi, count), random.logistic(0, height, count)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    density = count * np.exp(-radius / length) / (8 * np.pi * length**2 * height)
    at = np.column_stack([x, (y + z) / np.sqrt(2), (z - y) / np.sqrt(2)])
    return orrery.Snapshot(at, 0 * at, 1 / count, softening=np.minimum(density ** (-1 / 3), 0.02))


BODIES: dict[str, Callable[[int], orrery.Snapshot]] = {
    "galaxy": galaxy,
    "cluster": cluster,
    "stars": stars,
    "planets": lambda count: point_masses(planets(count)),
    "asteroids": lambda count: point_masses(np.vstack([planets(4), belt(count, 2.2, 3.3, 0)])),
    "embryos": lambda count: point_masses(np.vstack([np.eye(1, 7), belt(count, 0.7, 3, 1e-7)])),
    "disc": tilted_disc,
}


def write_nemo(path: Path, bodies: orrery.Snapshot) -> None:
    def item(kind: str, tag: str = "", values: Any = None) -> bytes:
        shape = np.shape(values)
        head = struct.pack("<H", 0x0B92 if shape else 0x0992) + f"{kind}\0".encode()
        head += f"{tag}\0".encode() if tag else b""
        head += np.array([*shape, 0], "<i4").tobytes() if shape else b""
        return head if values is None else head + np.asarray(values, f"<{kind}").tobytes()

    items = [item("(", "SnapShot"), item("(", "Parameters"), item("i", "Nobj", len(bodies))]
    items += [item(")"), item("(", "Particles"), item("d", "Mass", bodies.masses)]
    items += [item("d", "PhaseSpace", np.stack([bodies.positions, bodies.velocities], axis=1))]
    path.write_bytes(b"".join([*items, item(")"), item(")")]))


def write_horizons(path: Path, count: int) -> None:
    """A table of one body at `count` dates."""
    head = [
        "Target body name: Vulcan (1099)",
        "Center body name: Sun (10)",
        "Output units : AU-D",
        "Output type : GEOMETRIC cartesian states",
        "Reference frame : ICRF",
    ]
    record = (
        "{:.9f} = A.D.\n X ={:.15E} Y ={:.15E} Z ={:.15E}\n VX={:.15E} VY={:.15E} VZ={:.15E}"
    ).format
    records = [record(2451545 + day, *row[1:]) for day, row in enumerate(belt(count, 1, 2, 0))]
    path.write_text("\n".join([*head, "$$SOE", *records, "$$EOE\n"]))


def write(path: Path) -> None:
    recipe, _, digits = path.stem.rpartition("-")
    count = int(digits)
    if recipe == "horizons":
        write_horizons(path, count)
    elif recipe == "relativity":
        path.write_text(orrery.scenes()["solar-system"] + '[[forces]]\nmodel = "relativity"\n')
    elif recipe == "trajectory":
        settings: dict[str, Any] = {"output.every": 10, "output.trajectory": True}
        orrery.run("solar-system", path, settings, end=10 * count, integrator="wisdom-holman")
    elif recipe == "run":
        settings = {"output.every": "1 Myr"}
        orrery.run(
            made(path.with_stem(f"galaxy-{count}").with_suffix(".hdf5")),
            path,
            settings,
            end="4 Myr",
        )
    elif path.suffix == ".hdf5":
        BODIES[recipe](count).write(path)
    elif path.suffix == ".nemo":
        write_nemo(path, orrery.read(made(path.with_suffix(".hdf5"))))
    else:
        orrery.read(made(path.with_suffix(".hdf5"))).write(path)


def made(path: Path) -> Path:
    if not path.exists():
        write(path)
    return path


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        made(Path(argument))
