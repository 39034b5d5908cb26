"""pynbody and yt open Orrery's files and find the right values in them.

ORRERY_BIN is the path of the `orrery` binary, built with the feature `mpi`.
"""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pynbody
import pytest
import yt
from numpy.testing import assert_allclose, assert_array_equal

# In SI, from the IAU's definitions, DE440 and CODATA 2018.
AU = 149_597_870_700.0
PARSEC = 3.085_677_581_491_367e16
YEAR = 365.25 * 86_400.0
SUN = 1.327_124_400_41e20 / 6.674_30e-11


class System(NamedTuple):
    """A system of units: how a scene names it, and its units in SI."""

    setting: str
    length: float
    mass: float
    time: float


SYSTEMS = {
    "galactic": System("galactic", 1e3 * PARSEC, 1e10 * SUN, PARSEC),
    "cluster": System("cluster", PARSEC, SUN, 1e6 * YEAR),
    "solar": System("solar", AU, SUN, YEAR),
    "si": System("si", 1.0, 1.0, 1.0),
    "custom": System('{ length = "au", mass = "kg", time = "day" }', AU, 1.0, 86_400.0),
}

# pynbody rounds its own units, such as the year and the parsec, to about this.
PYNBODY_PRECISION = 1e-7
END = 0.25
MPIRUN = """mpirun --allow-run-as-root --oversubscribe --bind-to none --timeout 300
    --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"""
SPECIES = ["stars", "halo", "gas", "disc", "bulge", "black_hole"]


class State(NamedTuple):
    """Bodies in the order of their ids."""

    masses: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray


def orrery(*arguments, ranks=1):
    launcher = [*MPIRUN.split(), "-n", str(ranks)] if ranks > 1 else []
    subprocess.run([*launcher, os.environ["ORRERY_BIN"], *map(str, arguments)], check=True)


def light_bodies(count=60):
    """Bodies so light in every system that they move in straight lines."""
    random = np.random.default_rng(1)
    return State(
        random.uniform(1e-22, 2e-22, count),
        random.uniform(-50, 50, (count, 3)),
        random.uniform(-2, 2, (count, 3)),
    )


def write_table(path, state, species):
    rows = np.column_stack(state).tolist()
    lines = [",".join([*map(repr, row), species[i % len(species)]]) for i, row in enumerate(rows)]
    path.write_text("\n".join(["mass,x,y,z,vx,vy,vz,species", *lines, ""]))
    return path


def last_snapshot(folder, state, units):
    """Runs the bodies to the time END."""
    table = write_table(folder / "bodies.csv", state, SPECIES)
    settings = [
        f"units={units}",
        f"time.end={END}",
        f"time.step={END}",
        f"output.every={END}",
    ]
    orrery(
        "run",
        table,
        "--out",
        folder / "run",
        *(f"--set={setting}" for setting in settings),
    )
    return folder / "run" / "snapshot_0001.hdf5"


def expected_in_si(state, system):
    return State(
        state.masses * system.mass,
        (state.positions + END * state.velocities) * system.length,
        state.velocities * (system.length / system.time),
    )


def with_pynbody(path: Path):
    snapshot = pynbody.load(str(path))
    order = np.argsort(snapshot["iord"])
    arrays = [("mass", "kg"), ("pos", "m"), ("vel", "m s^-1")]
    state = State(*(np.asarray(snapshot[name].in_units(unit))[order] for name, unit in arrays))
    return state, float(snapshot.properties["time"].in_units("s"))


def with_yt(path: Path):
    snapshot = yt.load(str(path))
    data = snapshot.all_data()
    order = np.argsort(data["all", "particle_index"].d)
    arrays = [
        ("particle_mass", "kg"),
        ("particle_position", "m"),
        ("particle_velocity", "m/s"),
    ]
    state = State(*(data["all", name].to_value(unit)[order] for name, unit in arrays))
    return state, float(snapshot.current_time.to_value("s"))


READERS = pytest.mark.parametrize(
    ("read", "precision"), [(with_pynbody, PYNBODY_PRECISION), (with_yt, 1e-12)]
)


def assert_same_state(found, expected, precision):
    for ours, theirs in zip(expected, found, strict=True):
        assert_allclose(theirs, ours, rtol=0, atol=precision * np.abs(ours).max())


@READERS
@pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
def test_physical_values_in_every_system(tmp_path, system, read, precision):
    state = light_bodies()
    found, time = read(last_snapshot(tmp_path, state, system.setting))
    assert_same_state(found, expected_in_si(state, system), precision)
    assert time == pytest.approx(END * system.time, rel=precision)


@READERS
@pytest.mark.parametrize("count", [1, 12])
def test_a_single_body_and_a_planar_system(tmp_path, count, read, precision):
    state = light_bodies(count)
    state.positions[:, 2] = state.velocities[:, 2] = 0
    found, _ = read(last_snapshot(tmp_path, state, "solar"))
    assert_same_state(found, expected_in_si(state, SYSTEMS["solar"]), precision)


@READERS
@pytest.mark.parametrize("is_planar", [False, True])
def test_a_snapshot_in_parts_opens_as_one(tmp_path, is_planar, read, precision):
    state = light_bodies()
    if is_planar:
        state.positions[:, 2] = state.velocities[:, 2] = 0
    # Each part lacks some species.
    table = write_table(tmp_path / "bodies.csv", state, np.repeat(SPECIES, 10))
    settings = ["units=solar", "time.integrator=leapfrog", f"time.end={END}", f"time.step={END}"]
    settings = [f"--set={it}" for it in [*settings, f"output.every={END}"]]
    orrery("run", table, "--out", tmp_path / "run", *settings, ranks=3)
    name = "snapshot_0001" if read is with_pynbody else "snapshot_0001.0.hdf5"
    found, _ = read(tmp_path / "run" / name)
    assert_same_state(found, expected_in_si(state, SYSTEMS["solar"]), precision)


def test_nbody_units_open_with_the_stored_numbers(tmp_path):
    state = light_bodies()
    path = str(last_snapshot(tmp_path, state, "nbody"))
    assert_array_equal(np.sort(pynbody.load(path)["mass"]), np.sort(state.masses))
    assert pynbody.load(path)["pos"].units == pynbody.units.Unit("Mpc a h**-1")
    snapshot = yt.load(path)
    assert snapshot.length_unit.to_value("kpc") == pytest.approx(1)
    masses = snapshot.all_data()["all", "particle_mass"].to_value("code_mass")
    assert_allclose(np.sort(masses), np.sort(state.masses), rtol=1e-12)
    assert snapshot.current_time.to_value("code_time") == pytest.approx(END, rel=1e-12)


def test_h5py_reads_a_trajectory(tmp_path):
    state = light_bodies()
    table = write_table(tmp_path / "bodies.csv", state, SPECIES)
    settings = ["units=si", "time.end=1", "output.every=0.25", "output.trajectory=true"]
    orrery("run", table, "--out", tmp_path / "run", *(f"--set={it}" for it in settings))
    with h5py.File(tmp_path / "run" / "trajectory.hdf5") as file:
        stretch = {name: dataset[:] for name, dataset in file["Stretch0"].items()}
    assert_array_equal(stretch["Time"], [0, 0.25, 0.5, 0.75, 1])
    assert_array_equal(stretch["Masses"], state.masses)
    lines = state.positions + stretch["Time"][:, None, None] * state.velocities
    assert_allclose(stretch["Coordinates"], lines, rtol=0, atol=1e-12)


@pytest.mark.parametrize("extension", ["gadget", "tipsy"])
def test_binary_formats_hold_the_numbers_in_single_precision(tmp_path, extension):
    state = light_bodies()
    path = tmp_path / f"bodies.{extension}"
    orrery("convert", write_table(tmp_path / "bodies.csv", state, ["halo", "stars"]), path)
    expected = np.column_stack(state).astype(np.float32)
    expected = expected[np.argsort(expected[:, 0])]

    snapshot = pynbody.load(str(path))
    assert (len(snapshot.dm), len(snapshot.star)) == (30, 30)
    by_pynbody = np.column_stack([snapshot[name] for name in ["mass", "pos", "vel"]])
    data = yt.load(str(path), bounding_box=[[-100, 100]] * 3).all_data()
    arrays = [
        ("Mass", "code_mass"),
        ("Coordinates", "code_length"),
        ("Velocities", "code_velocity"),
    ]
    by_yt = np.column_stack([data["all", name].to_value(unit) for name, unit in arrays])
    for found in [by_pynbody, by_yt]:
        assert_allclose(found[np.argsort(found[:, 0])], expected, rtol=1e-12)


@pytest.mark.parametrize("extension", ["hdf5", "gadget"])
def test_a_comoving_snapshot_keeps_its_cosmology(tmp_path, extension):
    state, source, path = light_bodies(), tmp_path / "in.hdf5", tmp_path / f"out.{extension}"
    cosmology = {"Omega0": 0.3, "OmegaLambda": 0.7, "HubbleParam": 0.68, "BoxSize": 100.0}
    units = {"Length_in_cm": 1e5 * PARSEC, "Mass_in_g": 1e13 * SUN, "Velocity_in_cm_per_s": 1e5}
    with h5py.File(source, "w") as file:
        header = file.create_group("Header").attrs
        header.update(cosmology, Time=0.25, Redshift=3, NumPart_ThisFile=[0, 60], MassTable=[0, 1])
        header.update({f"Unit{name}": size for name, size in units.items()})
        file["PartType1/Coordinates"] = state.positions + 50
        file["PartType1/Velocities"] = state.velocities
    orrery("convert", source, path)
    expected = np.sort(state.positions[:, 0] + 50) * 0.25 / 0.68

    snapshot = pynbody.load(str(path))
    assert [snapshot.properties[key] for key in ["a", "omegaM0", "h"]] == [0.25, 0.3, 0.68]
    # GADGET's own format states no units, and pynbody then assumes Mpc.
    found = snapshot["x"].in_units("kpc" if extension == "hdf5" else "Mpc")
    assert_allclose(np.sort(found), expected, rtol=1e-3)
    snapshot = yt.load(str(path))
    assert (snapshot.current_redshift, snapshot.omega_lambda) == (3, 0.7)
    found = snapshot.all_data()["all", "particle_position_x"].to_value("kpc")
    assert_allclose(np.sort(found), expected, rtol=1e-3)
