"""Values as astronomers have them, and things given in the wrong place."""

import json
import pickle

import numpy as np
import orrery_sim as orrery
import pytest
from astropy import constants
from astropy import units as u
from astropy.table import Column
from astropy.utils.masked import Masked
from orrery_sim import Simulation, Snapshot

PAIR = np.array([[0.0, 0, 0], [1, 0, 0]])
DEX = u.dex(u.Msun)


@pytest.mark.parametrize("units", [None, "galactic"])
@pytest.mark.parametrize("masses", [[5, 5] * DEX, Column([5, 5], unit=DEX), [5 * DEX, 5 * DEX]])
def test_logarithmic_masses_are_converted(masses, units):
    depth = orrery.potentials(PAIR * u.kpc, masses, units=units)[0]
    assert u.isclose(depth, -constants.G * 1e5 * u.Msun / u.kpc, rtol=1e-6)


def test_single_values_are_converted():
    sim = Simulation(units="si")
    sim.add(mass=2 * 10**30)
    sim.add(mass=-3 * DEX, a=1 * u.au)
    assert sim.masses == pytest.approx([2e30, 1e-3 * constants.M_sun.value])
    assert sim.units.value_of(2 * u.km / u.s) == sim.units.value_of("2 km/s") == 2000
    assert orrery.potentials(PAIR, [10**30, 1], softening=None)[1] == pytest.approx(-1e30)


def test_columns_take_masks_of_bodies_but_no_bare_ages_beside_quantities():
    flagged = Snapshot(PAIR, PAIR, 1, columns={"member": np.array([True, False])})
    assert flagged.columns["member"].tolist() == [1, 0]
    with pytest.raises(ValueError, match="`age` has no unit"):
        Snapshot(PAIR * u.pc, PAIR * u.km / u.s, 1 * u.Msun, columns={"age": [1, 2]})


@pytest.mark.parametrize(
    "mistake",
    [
        lambda sim: sim.add(mass=0, position=Masked([1, 2, 3] * u.au, [0, 1, 0])),
        lambda sim: sim.add(mass=0, a=3, e=np.ma.masked),
        lambda sim: Snapshot(PAIR, PAIR, 1, ids=np.ma.masked_equal([7, 0], 0)),
        lambda sim: Snapshot(PAIR, PAIR, 1, columns={"flag": np.ma.masked_equal([7, 0], 0)}),
    ],
)
def test_masked_values_are_never_taken_for_numbers(kepler, mistake):
    with pytest.raises(ValueError, match="masked"):
        mistake(kepler(units="solar"))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda sim: orrery.Population(PAIR), "no `Snapshot`"),
        (lambda sim: orrery.bound("file.hdf5"), "`read`"),
        (lambda sim: orrery.render(PAIR), "one of arrays"),
        (lambda sim: Simulation.from_scene(PAIR), "one of arrays"),
        (lambda sim: orrery.run(sim, "folder"), "write these bodies"),
        (lambda sim: sim.add(mass=0, a=0.01, around=1), "names, not indices"),
        (lambda sim: sim.add(a=2), "^give a `file`"),
        (lambda sim: Snapshot(PAIR, PAIR, 1, time=np.nan), "finite"),
        (lambda sim: sim.advance_by(np.timedelta64(3, "D")), "not timedelta64"),
        (lambda sim: Simulation().orbits(), "no bodies"),
    ],
)
def test_a_mistake_is_named(kepler, mistake, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mistake(kepler())


def test_outputs_keep_their_units_and_their_folder(cloud, tmp_path, monkeypatch):
    positions, masses = cloud
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs").mkdir()
    for time in range(2):
        Snapshot(positions, positions, masses, time=time).write("next.gadget")
        (tmp_path / "next.gadget").rename(f"theirs/snap_{time:03}")
    outputs = orrery.Outputs("theirs", units="galactic")
    monkeypatch.chdir(tmp_path / "theirs")
    assert (
        [it.time for it in pickle.loads(pickle.dumps(outputs))] == outputs.times.tolist() == [0, 1]
    )
    column = orrery.projected_density(outputs, "32000 pc", size=(32, 32))
    assert column.sum() == pytest.approx(masses.sum(), rel=1e-3)
    assert orrery.plot(outputs).size[0] > 500


def test_bodies_in_memory_are_plotted():
    sheet = orrery.plot(Simulation.from_scene("plummer", count=300))
    assert np.asarray(sheet).std() > 10


def test_advice_is_in_pythons_terms_and_names_stay_as_they_are(kepler, tmp_path):
    path = tmp_path / "mine --force --set time.end=1.csv"
    cluster = Simulation.from_scene("plummer", count=300).snapshot()
    units = {"length": "pc", "mass": "Msun", "velocity": "km/s"}
    Snapshot(cluster.positions, cluster.velocities, cluster.masses / orrery.Units(units).G).write(
        path
    )
    with pytest.raises(FileExistsError, match=f"{path.name}: .* overwrite=True$"):
        cluster.write(path)
    with pytest.raises(ValueError, match=path.name) as refusal:
        Simulation.from_scene(path)
    assert f"units={json.dumps(units)} " in str(refusal.value)
    with pytest.raises(ValueError, match="^`bits` has no meaning"):
        orrery.export(kepler(), tmp_path / "picture.exr", bits=16)
    with pytest.raises(ValueError, match="add end=TIME,"):
        orrery.run({"bodies": [{"mass": 1}]}, tmp_path / "run")


def test_panels_are_picked_by_their_titles():
    ball = Simulation.from_scene("plummer", count=2000).snapshot()
    choices = ["SHAPE", ["shape"], ["shape", "dispersion"], []]
    one, same, two, whole = (np.asarray(orrery.plot(ball, panels=it)) for it in choices)
    assert np.array_equal(one, same) and not np.array_equal(one, two) and len(two) < len(whole)
    with pytest.raises(ValueError, match=r"no panel `bar`; choose from: .*Density"):
        orrery.plot(ball, panels="bar")


def test_bodies_are_handed_back_in_the_form_of_their_file(cloud, tmp_path):
    (positions, masses), original, out = cloud, tmp_path / "theirs.gadget", tmp_path / "snap_001"
    Snapshot(positions, -positions, masses, units="galactic").write(original)
    before = orrery.read(original, units="galactic")
    parts = (2 * before.positions, before.velocities, before.masses)
    later = Snapshot(*parts, time=0.5, ids=before.ids, units="galactic")

    later[::-1].in_units("si").write(out, like=original, units="galactic")
    back = orrery.read(out)
    assert out.stat().st_size == original.stat().st_size and back.time == pytest.approx(0.5)
    assert np.array_equal(back.ids, before.ids) and np.array_equal(back.positions, later.positions)

    with pytest.raises(FileExistsError, match="overwrite=True"):
        later.write(out, like=original)
    with pytest.raises(ValueError, match=r"snap_001: there are 9 bodies.* leave out `like`"):
        later[:9].write(out, like=original, overwrite=True)
    with pytest.raises(ValueError, match="theirs"):
        later.write(original, like=original, overwrite=True)
    assert np.array_equal(orrery.read(original).positions, before.positions)

    later.write(tmp_path / "si.hdf5", units="si")
    assert orrery.read(tmp_path / "si.hdf5").units == orrery.Units("si")
