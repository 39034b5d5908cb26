"""The suite's tasks, done by the peer in the argument. It is a worker, as `timing.py` describes.

Each peer is imported only where it is used, as some take seconds.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import orrery_sim as orrery
from job import EnergyError, Job, Work
from numpy.typing import NDArray
from timing import serve

Array = NDArray[np.float64]


def arrays(job: Job) -> tuple[Array, Array, Array, Array]:
    """Positions, velocities, masses and softenings, in NumPy's usual order."""
    now = orrery.read(job.source)
    x, v = np.array(now.positions, order="C"), np.array(now.velocities, order="C")
    return x, v, now.masses.copy(), now.softenings.copy()


def with_pytreegrav(job: Job) -> Work:
    import pytreegrav

    x, _, masses, softenings = arrays(job)
    options = (
        {"method": "tree", "theta": job.numbers[0]} if job.numbers else {"method": "bruteforce"}
    )
    parallel = os.environ["NUMBA_NUM_THREADS"] != "1"
    return partial(pytreegrav.Accel, x, masses, 2.8 * softenings, parallel=parallel, **options)


def rebound_simulation(job: Job, integrator: str, corrector: int) -> Any:
    import rebound

    x, v, masses, _ = arrays(job)
    sim = rebound.Simulation()
    for mass, (x0, x1, x2), (v0, v1, v2) in zip(masses, x, v, strict=True):
        sim.add(m=mass, x=x0, y=x1, z=x2, vx=v0, vy=v1, vz=v2)
    sim.integrator, sim.softening = integrator, job.settings.get("gravity.softening", 0)
    if not masses.all():
        sim.N_active = int(np.count_nonzero(masses))
    if step := job.settings.get("time.step"):
        sim.dt = job.numbers[0] if job.numbers else step
        if integrator == "ias15":
            sim.integrator.epsilon = 0
    if integrator == "whfast":
        sim.integrator.safe_mode, sim.integrator.corrector = 0, corrector
    if job.settings.get("time.integrator") == "yoshida4":
        sim.integrator.order = 4
    return sim


def rebound_integration(job: Job, start: Any, integrator: str) -> Work:
    stops = job.stops()
    if integrator == "whfast512":
        start.exact_finish_time, start.integrator.corrector = 0, 17
        start.integrator.concatenate_steps = round(stops[0] / start.dt)

    def integrate() -> EnergyError | None:
        sim = start.copy()
        first, later = sim.energy(), []
        for stop in stops:
            if "time.step" not in job.settings:
                sim.integrate(stop)
            else:
                sim.steps(1 if integrator == "whfast512" else round(stops[0] / sim.dt))
                sim.synchronize()
            later.append(sim.energy())
        # Its energy leaves out the softening.
        return None if sim.softening else EnergyError.of(first, later)

    return integrate


def rebound_calls(job: Job, sim: Any) -> Work:
    step = job.settings["time.step"]

    def steps() -> None:
        for _ in range(job.count):
            sim.steps(1)

    def advances() -> None:
        for _ in range(job.count):
            sim.integrate(sim.t + step)

    return steps if job.variant == "step" else advances


def with_rebound(integrator: str, job: Job, corrector: int = 11) -> Work:
    sim = rebound_simulation(job, integrator, corrector)
    if job.task == "analyse":
        return partial(sim.orbits, primary=sim.particles[0])
    return (
        rebound_calls(job, sim)
        if job.task == "calls"
        else rebound_integration(job, sim, integrator)
    )


def with_galpy(job: Job) -> Work:
    from galpy import df, potential

    models = {
        "plummer": lambda: df.isotropicPlummerdf(pot=potential.PlummerPotential()),
        "hernquist": lambda: df.isotropicHernquistdf(pot=potential.HernquistPotential()),
        "nfw": lambda: df.isotropicNFWdf(pot=potential.NFWPotential(), rmax=12),
        "king": lambda: df.kingdf(W0=6),
    }
    return lambda: models[job.variant]().sample(n=job.count, return_orbit=False)


def with_pynbody(job: Job) -> Work:
    import pynbody

    def read() -> Any:
        snapshot = pynbody.load(job.source)
        names = ["pos", "vel", "mass", *(["iord"] if "iord" in snapshot.loadable_keys() else [])]
        return snapshot, [snapshot[name] for name in names]

    if job.task == "read":
        return read
    x, v, masses, softenings = arrays(job)
    bodies = pynbody.new(dm=len(masses))
    for name, values, unit in [
        ("pos", x, "kpc"),
        ("vel", v, "km s^-1"),
        ("mass", masses, "1e10 Msol"),
        ("eps", softenings, "kpc"),
    ]:
        bodies[name] = pynbody.array.SimArray(values, unit)
    if job.task == "write":
        bodies.properties["a"] = 1.0
        return partial(bodies.write, fmt=pynbody.snapshot.tipsy.TipsySnap, filename=job.out)
    return partial(pynbody_analysis, job, bodies)


def pynbody_analysis(job: Job, bodies: Any) -> object:
    import pynbody
    from pynbody.analysis.profile import Profile

    # It keeps what it has derived, such as the radii, until the positions change.
    bodies["pos"][0] *= 1
    bodies["vel"][0] *= 1
    if job.variant == "centre":
        return pynbody.analysis.halo.shrink_sphere_center(bodies)
    if job.variant == "shape":
        return pynbody.analysis.halo.shape(bodies, nbins=1, rmin=0, rmax=job.numbers[0])
    if job.variant == "circular":
        return pynbody.gravity.midplane_rot_curve(bodies, np.array(job.numbers))
    if job.variant == "shells":
        shells = Profile(bodies, ndim=3, type="log", nbins=32, rmin=0.1, rmax=200)
        return [shells[name] for name in ["density", "vr", "vphi", "vr_disp", "vt_disp"]]
    rings = Profile(bodies, ndim=2, nbins=30, rmin=0, rmax=200)
    names = ["density", "z_rms", "vrxy", "vcxy", "vrxy_disp", "vcxy_disp", "vz_disp", "fourier"]
    return [rings[name] for name in names]


def with_numpy(job: Job) -> Work:
    if job.task == "read":
        return partial(np.loadtxt, job.source, delimiter=",", skiprows=1)
    x, v, masses, _ = arrays(job)
    if job.task == "write":
        return partial(np.savetxt, job.out, np.column_stack([masses, x, v]), "%.17g", ",")

    def half_mass_radius() -> object:
        radii = np.sqrt(np.einsum("ij,ij->i", x, x))
        order = np.argsort(radii)
        within = np.cumsum(masses[order])
        return radii[order[np.searchsorted(within, within[-1] / 2)]]

    return half_mass_radius


def with_h5py(job: Job) -> Work:
    """It checks nothing that it reads, and like Orrery it waits for the disk."""
    import h5py

    def read() -> dict[str, Any]:
        with h5py.File(job.source) as file:
            kinds = [group for name, group in file.items() if name.startswith("PartType")]
            return {data.name: data[:] for group in kinds for data in group.values()}

    def write(datasets: dict[str, Any]) -> None:
        with h5py.File(job.out, "w") as file:
            file.update(datasets)
        with open(job.out, "rb") as written:
            os.fsync(written)

    return read if job.task == "read" else partial(write, read())


def with_scipy(job: Job) -> Work:
    from scipy import sparse
    from scipy.spatial import cKDTree

    x = arrays(job)[0]
    threads = int(os.environ["OMP_NUM_THREADS"])

    def nearest(count: int) -> object:
        """In the tree's own order, in which it answers faster."""
        tree = cKDTree(x, balanced_tree=False)
        return tree.query(x[tree.indices], k=count + 1, workers=threads)

    def friends() -> object:
        pairs = cKDTree(x, balanced_tree=False).query_pairs(job.numbers[0], output_type="ndarray")
        links = sparse.coo_array((np.ones(len(pairs), bool), pairs.T), shape=(len(x), len(x)))
        return sparse.csgraph.connected_components(links, directed=False)

    if job.variant == "friends":
        return friends
    return partial(nearest, 32 if job.task == "neighbours" else 2)


def as_broad(job: Job, paint: Callable[[Array, Array], Array]) -> Work:
    """Scales the lengths until the kernel is as broad as Orrery's, as measured on one body."""
    x, _, _, sizes = arrays(job)
    length, side = 0.02, job.pixels[0]
    profile = paint(np.full((3, 1), 0.5), np.array([length])).sum(axis=0)
    breadth = np.sqrt(np.cov(np.arange(side) / side, aweights=profile, ddof=0))
    return partial(paint, np.ascontiguousarray(x.T) + 0.5, sizes * length / breadth)


def with_sphviewer(job: Job) -> Work:
    import sphviewer2

    threads, depth = int(os.environ["OMP_NUM_THREADS"]), job.pixels[0].bit_length() - 1

    def paint(at: Array, lengths: Array) -> Array:
        options = {"periodic": False, "r_max": depth, "num_threads": threads}
        return np.asarray(sphviewer2.render(*at, lengths, np.ones(len(lengths)), 1.0, **options)[0])

    return as_broad(job, paint)


def with_swiftsimio(job: Job) -> Work:
    from swiftsimio.visualisation.projection_backends import backends, backends_parallel

    scatter = (backends if os.environ["NUMBA_NUM_THREADS"] == "1" else backends_parallel)["nested"]

    def paint(at: Array, lengths: Array) -> Array:
        masses = np.ones(len(lengths), np.float32)
        return np.asarray(scatter(*at[:2], masses, lengths.astype(np.float32), job.pixels[0]))

    return as_broad(job, paint)


PEERS: dict[str, Callable[[Job], Work]] = {
    "galpy": with_galpy,
    "h5py": with_h5py,
    "NumPy": with_numpy,
    "pynbody": with_pynbody,
    "py-sphviewer2": with_sphviewer,
    "pytreegrav": with_pytreegrav,
    "REBOUND": partial(with_rebound, "leapfrog"),
    "REBOUND IAS15": partial(with_rebound, "ias15"),
    "REBOUND TRACE": partial(with_rebound, "trace"),
    "REBOUND WHFast": partial(with_rebound, "whfast"),
    "REBOUND WHFast, uncorrected": partial(with_rebound, "whfast", corrector=0),
    "REBOUND WHFast512": partial(with_rebound, "whfast512"),
    "SciPy": with_scipy,
    "swiftsimio": with_swiftsimio,
}

if __name__ == "__main__":
    serve(PEERS[sys.argv[1]])
