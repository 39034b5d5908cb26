"""Making, moving, changing and keeping a simulation."""

import copy
import gc
import pickle
import tomllib
import weakref

import numpy as np
import orrery_sim as orrery
import pytest
from astropy import units as u
from numpy.testing import assert_allclose, assert_array_equal
from orrery_sim import Simulation

INTEGRATORS = ["ias15", "wisdom-holman", "hermite", "leapfrog", "yoshida4"]
PERIOD = 2 * np.pi / np.sqrt(1.001)


def drag(state):
    return -0.01 * state.velocities


def test_every_form_of_a_scene_gives_the_same_run(tmp_path):
    text, keys = orrery.scenes()["plummer"], {"count": 300}
    (tmp_path / "scene.toml").write_text(text)
    first = Simulation.from_scene("plummer", keys)
    first.save(tmp_path / "start.hdf5")
    others = [
        Simulation.from_scene(tmp_path / "scene.toml", count=np.int64(300)),
        Simulation.from_scene(tomllib.loads(text), keys),
        Simulation.from_scene(first.snapshot()),
        Simulation.load(tmp_path / "start.hdf5"),
        Simulation(first.positions, first.velocities, first.masses, softening=first.softenings),
    ]
    for sim in [first, *others]:
        sim.advance_to(0.25)
        assert_array_equal(sim.positions, first.positions)


@pytest.mark.parametrize("name", orrery.scenes())
def test_every_built_in_scene_steps(name):
    has_models = any("model" in entry for entry in tomllib.loads(orrery.scenes()[name])["bodies"])
    sim = Simulation.from_scene(name, {"count": 600} if has_models else {}, device="cpu")
    start, before = sim.time, sim.positions
    sim.step(2)
    assert sim.steps == 2 and sim.time > start and not np.array_equal(sim.positions, before)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_an_orbit_closes_however_it_is_watched(kepler, integrator):
    plain, watched = kepler(integrator=integrator), kepler(integrator=integrator)
    start = plain.positions
    plain.advance_to(PERIOD)
    assert_allclose(plain.positions, start, atol=2e-3)
    assert plain.integrator == integrator
    assert plain.energy() == pytest.approx(-0.5e-3, rel=1e-3)

    for _ in range(2):
        watched.step()
        watched.step()
        watched.orbits()
    if watched.time < PERIOD:
        watched.advance_to(PERIOD)
    else:
        plain.advance_to(watched.time)
    assert_array_equal(watched.positions, plain.positions)


def test_steps_go_back_too(kepler):
    sim = kepler(integrator="leapfrog", step=1 / 128)
    start = sim.positions
    sim.step(64)
    assert sim.time == 0.5
    sim.step(-64)
    assert (sim.time, sim.steps) == (0, 128)
    assert_allclose(sim.positions, start, atol=1e-14)


@pytest.mark.parametrize(
    "units", ["solar", "si", "galactic", {"length": u.km, "mass": u.g, "time": u.h}]
)
def test_a_year_is_the_same_in_any_units(units):
    sim = Simulation(units=units)
    sim.add(mass=1 * u.Msun)
    sim.add(mass=0, a="1 au")
    assert u.isclose(sim.orbits().period[0] * sim.units.time, 365.256898 * u.day, rtol=1e-8)
    sim.advance_to(365.256898 / 2 * u.day)
    assert u.allclose(sim.positions[1] * sim.units.length, [-1, 0, 0] * u.au, atol=1e-7 * u.au)


def test_quantities_bring_their_units_and_the_true_g():
    positions, velocities = [[0, 0, 0], [1, 0, 0]] * u.au, [[0, 0, 0], [0, 29.7847, 0]] * u.km / u.s
    sim = Simulation(positions, velocities, [1, 0] * u.Msun)
    assert (sim.units.length, sim.units.mass, sim.units.velocity) == (u.au, u.Msun, u.km / u.s)
    assert sim.orbits().eccentricity[0] < 1e-5
    sim.velocities = velocities.to(u.m / u.s)
    assert_allclose(sim.velocities, velocities.value)


def test_elements_come_back_as_they_were_given_in_any_order():
    rng = np.random.default_rng(4)
    ranges = {
        "semi_major_axis": (1, 30),
        "eccentricity": (0.01, 0.9),
        "inclination": (1, 179),
        "node": (0, 360),
        "argument_of_pericentre": (0, 360),
        "mean_anomaly": (-180, 180),
    }
    given = {name: rng.uniform(*ends, 50) for name, ends in ranges.items()}
    sim = Simulation(G=2)
    sim.add(mass=1)
    for body in range(50):
        sim.add(mass=1e-3 * 0.7**body, **{name: values[body] for name, values in given.items()})
    for name, values in given.items():
        assert_allclose(sim.orbits()[name], values, rtol=1e-9)
    assert_allclose(sim.masses @ sim.positions, 0, atol=1e-14)
    assert_array_equal(sim.ids, np.arange(1, 52))


def test_adding_places_bodies_as_a_scene_does():
    entries = [
        {"name": "A", "mass": 1},
        {"name": "B", "mass": 0.5, "orbit": {"a": 0.2}},
        {"name": "planet", "mass": 1e-3, "orbit": {"a": 5, "inc": "0.3 rad"}},
        {"name": "moon", "mass": 1e-6, "around": "planet", "orbit": {"a": 0.01}},
    ]
    sim = Simulation()
    for entry in entries:
        sim.add(**entry)
    whole = Simulation.from_scene({"bodies": entries})
    assert_allclose(sim.positions, whole.positions, atol=1e-14)
    assert_allclose(sim.velocities, whole.velocities, atol=1e-14)
    assert_array_equal(sim.groups, whole.groups)
    assert sim.orbits("planet").semi_major_axis[-1] == pytest.approx(0.01)


def test_models_and_snapshots_are_added_beside_what_is_there():
    sim = Simulation.from_scene("plummer", count=100, softening=0.1)
    sim.softenings = 0.2
    for x in [50, 100]:
        sim.add(model="plummer", count=100, position=[x, 0, 0])
    sim.add(orrery.Snapshot(np.eye(3), np.zeros((3, 3)), 0), position=[0, 0, 10])
    assert_array_equal(sim.softenings, [0.2] * 100 + [0.1] * 203)
    assert_array_equal(np.bincount(sim.groups), [100, 100, 100, 3])
    assert not np.allclose(sim.velocities[100:200], sim.velocities[200:300])
    assert_array_equal(sim.positions[-1], [0, 0, 11])
    assert len(set(sim.ids)) == 303


def test_arrays_never_change_and_outlive_their_simulation(kepler):
    sim = kepler()
    positions, view = sim.positions, sim.snapshot().positions
    kept = positions.copy()
    assert sim.positions is positions
    for array in [positions, view, sim.masses]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
        with pytest.raises(ValueError):
            array.setflags(write=True)
    sim.advance_to(1)
    sim.remove("planet")
    del sim
    gc.collect()
    assert_array_equal(positions, kept)
    assert_array_equal(view, kept)


def test_a_simulation_is_freed_though_its_force_refers_to_it(kepler):
    def make():
        def force(state):
            return sim.units.G * 0 * state.positions

        sim = kepler()
        sim.add_force(force)
        sim.step()
        return weakref.ref(force)

    force = make()
    gc.collect()
    assert force() is None


def test_changes_take_effect_and_keep_the_clock(kepler):
    sim = kepler()
    sim.advance_to(PERIOD)
    steps = sim.steps
    sim.velocities = sim.velocities / np.sqrt(1.5)
    sim.set(integrator="wisdom-holman", step=0.25)
    assert sim.orbits().eccentricity[0] < 1e-9
    sim.step(4)
    assert (sim.time, sim.steps) == (PERIOD + 1, steps + 4)
    with pytest.raises(ValueError, match="wisdom-holman cannot"):
        sim.set(softening=0.1)
    assert sim.integrator == "wisdom-holman" and not sim.softenings.any()


def test_a_dict_for_a_table_leaves_its_other_keys():
    sim = Simulation.from_scene("collision", {"count": 600, "gravity": {"tolerance": 1e-3}})
    assert sorted(set(sim.softenings.round(9))) == [0.3, 0.8]


def test_a_field_acts_and_goes_with_a_snapshot():
    field = {"model": "logarithmic", "speed": 200 * u.km / u.s}
    first = Simulation([[8, 0, 0]], [[0, 200, 0]], 0, units="galactic", fields=[field])
    for sim in [Simulation.from_scene(first.snapshot()), first]:
        sim.advance_to(np.pi * 8 / 200)
        assert_allclose(sim.positions, [[-8, 0, 0]], atol=1e-9)


def test_mergers_are_listed_across_changes():
    sim = Simulation()
    sim.add(mass=2, radius=0.1)
    sim.add(mass=1, radius=0.1, position=[1, 0, 0])
    sim.advance_to(2)
    sim.add(mass=0, a=1)
    assert_array_equal(sim.masses, [3, 0])
    assert [(event["kind"], event["id"], event["into"]) for event in sim.events] == [
        ("merger", 2, 1)
    ]


@pytest.mark.parametrize("integrator", ["auto", "ias15", "wisdom-holman", "leapfrog"])
def test_a_force_in_python_acts(kepler, integrator):
    sim = kepler(integrator=integrator)
    sim.add_force(drag)
    before = sim.diagnostics().angular_momentum[2]
    sim.advance_to(10)
    assert sim.diagnostics().angular_momentum[2] / before == pytest.approx(np.exp(-0.1), rel=1e-4)


def test_a_force_in_python_reaches_each_of_many_bodies():
    sim = Simulation.from_scene("plummer", count=9000)
    sim.add_force(lambda state: np.broadcast_to([0, 0, 2.0], state.positions.shape))
    sim.advance_to(0.05)
    assert_allclose(sim.diagnostics().momentum, [0, 0, 0.1], atol=1e-4)


@pytest.mark.parametrize("count", [20, 400])
def test_callbacks_see_each_step_and_can_stop_or_raise(count):
    sim, seen = Simulation.from_scene("plummer", count=count, step=1 / 64), []
    sim.advance_to(1, callback=lambda state: seen.append(state) or len(seen) == 3)
    assert [state.time for state in seen] == [1 / 64, 2 / 64, sim.time]
    assert_allclose(seen[-1].positions, sim.positions, atol=1e-12)
    sim.step(2, callback=lambda state: orrery.potentials(state.positions, 1, method="fmm").size)
    assert sim.steps == 5
    with pytest.raises(RuntimeError, match="middle of another call"):
        sim.advance_to(1, callback=lambda state: sim.positions)
    sim.add_force(lambda state: state.positions * (0 if state.time < 0.5 else {}["fault"]))
    with pytest.raises(KeyError, match="fault"):
        sim.advance_to(1)
    assert 0.4 < sim.time <= 0.5 and np.isfinite(sim.positions).all()


def test_every_kind_of_copy_goes_on_to_the_bit(kepler, tmp_path):
    sim, path = kepler(units="solar"), tmp_path / "state.orrery"
    sim.add_force(drag)
    sim.save(path)
    sim.advance_to(1.5)
    sim.save(path)
    copies = [sim.copy(), copy.copy(sim), copy.deepcopy(sim), pickle.loads(pickle.dumps(sim))]
    for other in [sim, *copies, Simulation.load(path, forces=[drag])]:
        assert other.time == 1.5
        other.advance_to("3 yr")
        assert_array_equal(other.positions, sim.positions)
    with pytest.raises(ValueError, match=r"forces=\[drag\]"):
        Simulation.load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        Simulation.load(path, forces=[drag])


@pytest.mark.parametrize("name", ["notes.orrery", "theirs.hdf5"])
def test_saving_spares_other_files(kepler, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        kepler().save(tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_a_wrong_result_is_an_error_until_it_is_allowed():
    sim = Simulation.from_scene("pythagorean", integrator="leapfrog", step=0.05)
    for time in [10, 11]:
        with pytest.raises(RuntimeError, match="energy error .* step is probably too long"):
            sim.advance_to(time)
    sim.set(max_energy_error=np.inf)
    sim.advance_to(12)
    assert sim.diagnostics().energy_error > 0.01


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda sim: sim.add(mass=0, a=2, inc=0.1), ValueError, "degrees or radians"),
        (lambda sim: sim.add(m=1), TypeError, "use `mass`"),
        (lambda sim: sim.add(mas=1), ValueError, "did you mean `mass`"),
        (lambda sim: sim.add(mass=1, a=2, around="plant"), ValueError, "did you mean `planet`"),
        (lambda sim: sim.add(mass=1, position=[1, 2]), ValueError, "^`position`"),
        (lambda sim: sim.advance_to("1 Gyr"), ValueError, "no physical scale"),
        (lambda sim: sim.advance_to(np.nan), ValueError, "finite"),
        (lambda sim: sim.advance_to(), ValueError, "give a time"),
        (lambda sim: sim.set(integrator="whfast"), ValueError, "wisdom-holman"),
        (lambda sim: sim.set(tolerence=0.1), ValueError, "unknown key"),
        (lambda sim: sim.set(units="si"), ValueError, "cannot change"),
        (lambda sim: sim.set(softening=None), ValueError, "softening` a value"),
        (lambda sim: setattr(sim, "dt", 0.1), AttributeError, "dt"),
        (lambda sim: setattr(sim, "masses", [1, -1]), ValueError, "mass of the body with id 2"),
        (lambda sim: setattr(sim, "positions", np.eye(3)), ValueError, "shape"),
        (lambda sim: sim.add_force(lambda state: None), TypeError, "returned nothing"),
        (lambda sim: sim.add_force(lambda state: np.eye(3)), ValueError, "shape"),
        (lambda sim: sim.remove("comet"), ValueError, "star, planet"),
        (lambda sim: sim.remove(2), IndexError, "out of bounds"),
        (lambda sim: Simulation().step(), ValueError, "no bodies"),
        (lambda sim: Simulation("plummer"), TypeError, "from_scene"),
        (lambda sim: Simulation.from_scene("plumer"), FileNotFoundError, "did you mean `plummer`"),
        (lambda sim: Simulation(*np.ones((2, 30_000, 3)), 1), ValueError, " softening=0 "),
    ],
)
def test_bad_input_is_named_and_changes_nothing(kepler, call, kind, words):
    sim, twin = kepler(), kepler()
    sim.step()
    with pytest.raises(kind, match=words):
        call(sim)
    sim.step()
    twin.step(2)
    assert_array_equal(sim.positions, twin.positions)
