"""The suite's tasks, done through the Python package. It is a worker, as `timing.py` describes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import orrery_sim as orrery
from job import EnergyError, Job, Work
from timing import serve


def simulation(job: Job) -> orrery.Simulation:
    return orrery.Simulation.from_scene(job.source, job.settings)


def forces(job: Job) -> Work:
    """From arrays in NumPy's usual order, as a caller would have them."""
    bodies = orrery.read(job.source)
    options = {key.removeprefix("gravity."): value for key, value in job.settings.items()}
    options.setdefault("softening", bodies.softenings)
    return partial(orrery.field, np.ascontiguousarray(bodies.positions), bodies.masses, **options)


def integrate(job: Job) -> Work:
    start = orrery.read(job.source) if job.source.endswith(".hdf5") else job.source

    def work() -> EnergyError:
        sim = orrery.Simulation.from_scene(start, job.settings)
        first, later = sim.energy(), []
        for stop in job.stops():
            sim.advance_to(stop)
            later.append(sim.energy())
        return EnergyError.of(first, later)

    return work


def calls(job: Job) -> Work:
    sim, step = simulation(job), job.settings["time.step"]

    def steps() -> None:
        for _ in range(job.count):
            sim.step(1)

    def advances() -> None:
        for _ in range(job.count):
            sim.advance_to(sim.time + step)

    return steps if job.variant == "step" else advances


def analyse(job: Job) -> Work:
    bodies, centre = orrery.read(job.source), orrery.Centre((0, 0, 0))
    everything = partial(orrery.Population, bodies, centre)

    def disc() -> object:
        seen = everything().disc()
        return seen.profile(), seen.half_mass_height(), seen.bar()

    analyses: dict[str, Work] = {
        "centre": lambda: orrery.Population(bodies).centre,
        "radii": lambda: everything().lagrangian_radius(0.5),
        "shells": lambda: everything().profile(),
        "shape": lambda: everything().shape(job.numbers[0]),
        "disc": disc,
        "circular": lambda: orrery.circular_speeds(bodies, job.numbers, centre=centre),
        "bound": lambda: orrery.bound(bodies),
        "friends": lambda: orrery.friends_of_friends(bodies, job.numbers[0]),
        "binaries": lambda: orrery.binaries(bodies),
        "elements": bodies.orbits,
    }
    return analyses[job.variant]


def outputs(job: Job) -> None:
    for _ in orrery.Outputs(job.source):
        pass


def density(job: Job) -> object:
    return orrery.projected_density(job.source, job.settings["camera.width"], size=job.pixels)


def export(job: Job) -> object:
    options: dict[str, Any] = {"size": job.pixels, "bits": 16 if job.variant == "deep" else 8}
    duration = job.numbers[0] if job.numbers else None
    return orrery.export(job.source, job.out, job.settings, duration=duration, **options)


TASKS: dict[str, Callable[[Job], Work]] = {
    "forces": forces,
    "integrate": integrate,
    "calls": calls,
    "model": lambda job: partial(simulation, job),
    "analyse": analyse,
    "measure": lambda job: lambda: orrery.measure(orrery.read(job.source)),
    "plot": lambda job: partial(orrery.plot, job.source),
    "read": lambda job: partial(orrery.read, job.source),
    "outputs": lambda job: partial(outputs, job),
    "write": lambda job: partial(orrery.read(job.source).write, job.out, overwrite=True),
    "density": lambda job: partial(density, job),
    "export": lambda job: partial(export, job),
}

if __name__ == "__main__":
    serve(lambda job: TASKS[job.task](job))
