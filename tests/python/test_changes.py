"""A simulation that is changed as it goes, as in a notebook."""

import orrery_sim as orrery
import pytest
from numpy.testing import assert_array_equal
from orrery_sim import Simulation


def drag(state):
    return -0.01 * state.velocities


def test_the_id_of_a_body_that_has_gone_is_not_used_again(kepler):
    sim = kepler(escape_radius=50)
    sim.add(mass=0, position=[10, 0, 0], velocity=[20, 0, 0])
    sim.advance_to(5)
    assert [event["id"] for event in sim.events] == [3]
    sim.add(mass=0, a=3)
    assert sim.ids.tolist() == [1, 2, 4]
    sim.remove(-1)
    sim = sim.copy()
    sim.add(model="belt", count=2, a=[4, 5])
    assert sim.ids.tolist() == [1, 2, 5, 6]


@pytest.mark.parametrize("blank", [{"step": None}, {"time": {"step": None}}])
def test_a_fixed_step_can_be_taken_back(kepler, blank):
    sim, fresh = kepler(integrator="wisdom-holman", step=0.1), kepler(integrator="ias15")
    sim.set(blank, integrator="ias15")
    for each in [sim, fresh]:
        each.step(5)
    assert sim.time == fresh.time != 0.5


@pytest.mark.parametrize("first", ["ias15", "auto"])
def test_another_integrator_starts_from_its_own_accuracy(kepler, first):
    sim, fresh = kepler(integrator=first, accuracy=1e-9), kepler(integrator="leapfrog")
    assert sim.integrator == "ias15"
    sim.set(integrator="leapfrog")
    for each in [sim, fresh]:
        each.step(5)
    assert sim.time == fresh.time


def test_the_same_integrator_keeps_its_accuracy(kepler):
    sim, fresh = kepler(accuracy=1e-4), kepler(accuracy=1e-4)
    assert sim.integrator == "ias15"
    sim.set(integrator="ias15")
    for each in [sim, fresh]:
        each.step(5)
    assert sim.time == fresh.time


def test_a_faulty_force_can_be_removed(kepler):
    sim = kepler()
    sim.add_force(lambda state: 0 * state.positions if state.time < 1 else None)
    with pytest.raises(TypeError, match="returned nothing"):
        sim.advance_to(2)
    sim.remove_forces()
    sim.advance_to(2)
    free = kepler()
    free.advance_to(2)
    assert abs(sim.positions - free.positions).max() < 1e-12


def test_a_snapshot_says_that_it_leaves_a_force_out(kepler, tmp_path, caplog):
    sim = kepler()
    sim.add_force(drag)
    sim.save(tmp_path / "whole.orrery")
    assert not caplog.text
    sim.save(tmp_path / "bodies.hdf5")
    Simulation.from_scene(sim)
    assert caplog.text.count("(drag)") == 2


def test_load_takes_the_units_that_a_format_lacks(kepler, tmp_path):
    sim = kepler(units="solar")
    sim.save(tmp_path / "bodies.csv")
    loaded = Simulation.load(tmp_path / "bodies.csv", units="solar")
    assert_array_equal(loaded.velocities, sim.velocities)
    assert loaded.energy() == sim.energy()
    sim.save(tmp_path / "whole.orrery")
    with pytest.raises(ValueError, match="states its units"):
        Simulation.load(tmp_path / "whole.orrery", units="si")


@pytest.mark.parametrize("take", [orrery.read, Simulation.from_scene, orrery.render, orrery.plot])
def test_a_saved_simulation_is_told_from_a_snapshot(kepler, tmp_path, take):
    kepler().save(tmp_path / "whole.orrery")
    with pytest.raises(ValueError, match="Simulation.load"):
        take(tmp_path / "whole.orrery")
