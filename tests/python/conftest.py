"""What the tests of the Python package share."""

import numpy as np
import orrery_sim as orrery
import pytest


@pytest.fixture
def cloud():
    """The positions and the masses of 500 bodies."""
    rng = np.random.default_rng(1)
    return rng.normal(size=(500, 3)), rng.uniform(0.5, 1.5, 500) / 500


@pytest.fixture
def kepler():
    """Makes masses of 1 and 0.001 with a = 1 and e = 0.5, at pericentre."""

    def make(**keys):
        sim = orrery.Simulation(**keys)
        sim.add(name="star", mass=1)
        sim.add(name="planet", mass=1e-3, a=1, e=0.5)
        return sim

    return make
