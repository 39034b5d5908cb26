"""Snapshots from Python: files, measurements, runs and pictures."""

import json
import os
import pickle
from pathlib import Path

import h5py
import numpy as np
import orrery_sim as orrery
import pytest
from astropy import units as u
from numpy.testing import assert_allclose, assert_array_equal

REAL_FILES = os.environ.get("ORRERY_SNAPSHOTS")
SMALL = (160, 90)


@pytest.fixture(scope="module")
def plummer():
    """A sphere of mass 1 and scale radius 1, with G = 1."""
    scene = {"bodies": [{"model": "plummer", "count": 20_000, "mass": 1, "radius": 1}]}
    return orrery.Simulation.from_scene(scene).snapshot()


@pytest.mark.parametrize("extension", ["hdf5", "csv", "gadget", "tipsy"])
def test_each_format_reads_back(plummer, tmp_path, extension):
    path = tmp_path / f"some.{extension}"
    plummer[:100].write(path)
    assert_allclose(orrery.read(path).positions, plummer.positions[:100], rtol=1e-6)


def test_arrays_become_a_file_that_h5py_reads_and_a_pickle(tmp_path):
    made = orrery.Snapshot(
        np.eye(3) * u.kpc,
        np.eye(3) * u.km / u.s,
        [1, 2, 3] * u.Msun,
        ids=[2**60, 5, 7],
        species=["dm", "disk", "disc"],
        names=["1", "β", ""],
        columns={"radius": [1, 2, 3] * u.pc, "flag": [-1, 0, 1]},
    ).in_units("cluster")
    made.write(tmp_path / "made.hdf5")
    with h5py.File(tmp_path / "made.hdf5") as file:
        assert_allclose(file["PartType1/Coordinates"], [[1000, 0, 0]])
    for back in [orrery.read(tmp_path / "made.hdf5"), pickle.loads(pickle.dumps(made))]:
        assert back.ids.tolist() == [2**60, 5, 7] and back.names.tolist() == ["1", "β", ""]
        assert back.species.tolist() == ["halo", "disc", "disc"]
        assert back.units == orrery.Units("cluster")
        assert_allclose(back.columns["radius"], [1, 2, 3])
        assert np.shares_memory(back.positions, back.positions)


def test_g_is_never_guessed_for_a_file(plummer, tmp_path):
    plummer[:500].write(tmp_path / "bare.gadget")
    bare = orrery.read(tmp_path / "bare.gadget")
    assert bare.units is None
    for call in [orrery.Simulation.from_scene, orrery.bound, orrery.Snapshot.orbits]:
        with pytest.raises(ValueError, match="states no units"):
            call(bare)
    assert orrery.Simulation.from_scene(bare, units="nbody").softenings.all()
    with pytest.raises(FileNotFoundError, match="absent"):
        orrery.read(tmp_path / "absent")


@pytest.mark.skipif(not REAL_FILES, reason="ORRERY_SNAPSHOTS names no folder")
def test_other_programs_files_are_read():
    answers = json.loads(Path(REAL_FILES, "answers.json").read_text())
    for name, answer in answers.items():
        snapshot = pickle.loads(pickle.dumps(orrery.read(Path(REAL_FILES, name))))
        assert len(snapshot) == answer["count"], name
        if answer["total_mass"] is not None:
            assert snapshot.masses.sum() == pytest.approx(answer["total_mass"], rel=1e-6), name
        if answer["cosmological"]:
            with pytest.raises(ValueError, match="cosmological"):
                orrery.Simulation.from_scene(snapshot)


@pytest.mark.skipif(not REAL_FILES, reason="ORRERY_SNAPSHOTS names no folder")
def test_a_duration_is_not_taken_for_a_julian_date():
    path = Path(REAL_FILES, "horizons_jupiter.txt")
    for source in [path, orrery.read(path), {"bodies": [{"file": path}]}]:
        sim = orrery.Simulation.from_scene(source).copy()
        with pytest.raises(ValueError, match="advance_by"):
            sim.advance_to("1 yr")
        sim.advance_by("1 yr")
        assert sim.time == 2415020.5 + 365.25
        sim.set(start=0)
        sim.advance_to("1 yr")


def test_measurements_agree_with_plummers_formulae(plummer):
    stars = orrery.Population(plummer)
    shares = np.array([0.1, 0.5, 0.8])
    assert_allclose(stars.lagrangian_radius(shares), (shares ** (-2 / 3) - 1) ** -0.5, rtol=0.04)
    assert stars.mass_within(1) == pytest.approx(2**-1.5, rel=0.04)
    shells = stars.profile([0.9, 1.1, 1.3])
    assert_allclose(shells.density, 0.75 / np.pi * (1 + shells.radius**2) ** -2.5, rtol=0.1)
    assert_allclose(shells.radial_dispersion**-2, 6 * np.hypot(1, shells.radius), rtol=0.15)
    assert stars.shape().axis_ratios[1] > 0.9 and abs(stars.rotational_support()) < 0.05
    disc = stars.disc([0, 0, 1])
    assert disc.lagrangian_radius() == pytest.approx(1, rel=0.04) and disc.bar().strength < 0.1
    assert disc.half_mass_height() == pytest.approx(3**-0.5, rel=0.04)
    rings = disc.profile([0.9, 1.1])
    assert_allclose(rings.surface_density, 1 / (4 * np.pi), rtol=0.1)
    assert_allclose(orrery.circular_speeds(plummer, [1]), 2**-0.75, rtol=0.03)
    assert orrery.measure(plummer)["parts"][0]["bound_mass"] == pytest.approx(1, rel=0.01)


def test_indices_point_at_the_right_bodies():
    sim = orrery.Simulation()
    sim.add(mass=0, position=[9, 0, 0], velocity=[5, 0, 0])
    sim.add(mass=1)
    sim.add(mass=1, a=0.1)
    assert orrery.bound(sim).tolist() == [1, 2]
    assert orrery.binaries(sim).tolist() == [[1, 2]]
    assert [set_.tolist() for set_ in orrery.friends_of_friends(sim, 1, fewest=1)] == [[1, 2], [0]]


def test_a_run_resumes_to_the_bits_of_a_simulation(tmp_path):
    folder, keys = tmp_path / "run", {"count": 300, "output.every": 0.25}
    orrery.run("plummer", folder, keys, end=0.5)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        orrery.run("plummer", folder, keys, end=0.5)
    assert orrery.resume(folder, end=1)["time"] == 1
    outputs = pickle.loads(pickle.dumps(orrery.Outputs(folder)))
    assert [snapshot.time for snapshot in outputs] == [0, 0.25, 0.5, 0.75, 1] == list(outputs.times)
    sim = orrery.Simulation.from_scene("plummer", keys, end=1)
    sim.advance_to()
    assert_array_equal(outputs[-1].positions, sim.positions)
    assert np.asarray(orrery.plot(folder)).std() > 10


def test_a_simulation_is_drawn_as_its_scene_is():
    keys = {"count": 1500, "look.clock": True}
    sim = orrery.Simulation.from_scene("collision", keys)
    image = sim.render(size=SMALL)
    assert image.size == SMALL and image._repr_png_().startswith(b"\x89PNG")
    assert np.asarray(image).shape == (90, 160, 3) and np.asarray(image).max() > 150
    assert_array_equal(image, orrery.render("collision", keys, size=SMALL))
    assert not np.array_equal(image, sim.render(size=SMALL, camera={"inclination": 90}))
    with pytest.raises(ValueError, match="did you mean `camera.width`"):
        sim.render({"camera.widht": 1})


def test_projected_density_has_the_mass_where_it_lies(plummer):
    moved = orrery.Snapshot(plummer.positions + [5, 3, 0], plummer.velocities, plummer.masses)
    column = orrery.projected_density(moved, 40, size=(80, 60))
    assert column.sum() * 0.5**2 == pytest.approx(1, rel=0.02)
    row, across = np.unravel_index(column.argmax(), column.shape)
    assert abs(across - 49.5) < 1 and abs(row - 23.5) < 1


def test_films_come_from_a_simulation_or_its_snapshots(kepler, tmp_path):
    sim, keys = kepler(), {"size": SMALL, "duration": 0.2}
    assert sim.film(tmp_path / "ahead.mp4", end=2, **keys)["frames"] == 6
    assert sim.time == 0
    sim.add_force(lambda state: -0.1 * state.velocities)
    with pytest.raises(ValueError, match="list of snapshots"):
        sim.film(tmp_path / "wrong.mp4", end=2, **keys)
    snapshots = [sim.advance_by(0.1) or sim.snapshot() for _ in range(4)]
    with pytest.raises(ValueError, match="give the film an `end`"):
        sim.film(tmp_path / "wrong.mp4", **keys)
    orrery.export(snapshots, tmp_path / "%d.png", **keys)
    assert (tmp_path / "0.png").read_bytes() != (tmp_path / "5.png").read_bytes()
    with pytest.raises(ValueError, match="snapshot 2"):
        orrery.export(snapshots[:2] * 2, tmp_path / "wrong.mp4", **keys)


def test_a_picture_of_few_bodies_shows_where_they_have_been(kepler):
    sim, twin = kepler(), kepler()
    sim.advance_to(5)
    camera = {"width": 6, "centre": [0, 0, 0], "inclination": 0}
    drawn = [
        np.asarray(orrery.render(it, size=(240, 136), camera=camera))
        for it in [sim, sim.snapshot()]
    ]
    rows, columns = np.nonzero(drawn[0].max(axis=2) > drawn[1].max(axis=2).astype(int) + 20)
    # The trail is the ellipse of a = 1 and e = 0.5, whichever way that is turned.
    distances = np.hypot(columns - 119.5, rows - 67.5) / 40
    assert len(distances) > 100 and distances.min() > 0.4 and 1.4 < distances.max() < 1.6
    sim.advance_to(6)
    twin.advance_to(6)
    assert_array_equal(sim.positions, twin.positions)


def test_a_field_is_drawn_by_its_name():
    def draw(seed):
        return np.asarray(orrery.render("black-hole", {"count": 20_000, "seed": seed}, size=SMALL))

    assert draw(1).max() > 100 and not np.array_equal(draw(1), draw(2))
