"""Forces and potentials from Python, and the arrays and units that they take."""

import numpy as np
import orrery_sim as orrery
import pytest
from astropy import constants
from astropy import units as u
from astropy.table import Column
from numpy.testing import assert_allclose, assert_array_equal


def summed(points, positions, masses, softening=0.0):
    offsets = positions[None] - points[:, None]
    squares = (offsets**2).sum(axis=2)
    inverse = np.where(squares > 0, squares + softening**2, np.inf) ** -0.5
    return (offsets * (masses * inverse**3)[..., None]).sum(axis=1), -inverse @ masses


def test_the_exact_sum_is_the_default_for_point_masses(cloud):
    positions, masses = cloud
    points = 2 * positions[:7] + 1
    for at, targets in [(None, positions), (points, points)]:
        pulls, depths = summed(targets, positions, masses)
        assert_allclose(orrery.accelerations(*cloud, at=at), pulls, rtol=1e-9)
        assert_allclose(orrery.potentials(*cloud, at=at, G=3), 3 * depths, rtol=1e-12)


def test_softening_is_plummer_equivalent(cloud):
    found = orrery.field(*cloud, softening=0.3, kernel="plummer", tolerance=0)
    assert_allclose(found.accelerations, summed(cloud[0], *cloud, 0.3)[0], rtol=1e-9)
    depths = orrery.potentials([[0, 0, 0]], 2, softening=0.1, at=[[0, 0, 0], [0.28, 0, 0]])
    assert_allclose(depths, [-2 / 0.1, -2 / 0.28])


@pytest.mark.parametrize("tolerance", [1e-2, 1e-5])
def test_multipoles_meet_the_tolerance(tolerance):
    positions = np.random.default_rng(2).normal(size=(20_000, 3))
    found = orrery.accelerations(positions, 1, tolerance=tolerance, method="fmm")[:200]
    exact = summed(positions[:200], positions, np.ones(20_000))[0]
    errors = np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)
    assert 0 < np.percentile(errors, 95) < tolerance


def test_a_sum_in_parts_gives_each_target_its_own():
    rng = np.random.default_rng(3)
    positions, masses = rng.normal(size=(140_000, 3)), np.zeros(140_000)
    masses[:5000] = 1
    sample = rng.choice(140_000, 50)
    found = orrery.field(positions, masses)
    pulls, depths = summed(positions[sample], positions[:5000], masses[:5000])
    assert_allclose(found.accelerations[sample], pulls, rtol=1e-9)
    assert_allclose(found.potentials[sample], depths, rtol=1e-12)


def packed(array):
    rows = np.zeros(len(array), [("flag", "u1"), ("value", "f8", 3)])
    rows["value"] = array
    return rows["value"]


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.ma.array,
        packed,
        lambda array: array.astype("f4"),
        lambda array: array.astype(">f8"),
        lambda array: array.astype(int),
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        lambda array: array[::-1].copy()[::-1],
    ],
)
def test_any_form_of_array_is_taken(form, cloud):
    whole = np.round(cloud[0] * 1000)
    assert_array_equal(orrery.accelerations(form(whole), 1), orrery.accelerations(whole, 1))


def test_a_result_outlives_later_calls(cloud):
    first = orrery.accelerations(*cloud, softening=0.1)
    kept = first.copy()
    orrery.accelerations(2 * cloud[0], 1)
    orrery.release_memory()
    assert_array_equal(first, kept)
    assert_array_equal(orrery.accelerations(*cloud, softening=0.1), kept)


def test_quantities_go_in_and_come_out():
    sun, point = np.zeros((1, 3)) * u.pc, [[1, 0, 0]] * u.au
    expected = constants.G * constants.M_sun / u.au**2
    for mass in [1 * u.Msun, constants.M_sun, "1 Msun", [1 * u.Msun], Column([1], unit="Msun")]:
        assert u.isclose(orrery.accelerations(sun, mass, at=point)[0, 0], -expected, rtol=1e-9)
    found = orrery.potentials(list(sun), 1 * u.Msun, at=point, G=2 * constants.G)
    assert u.isclose(found[0], -2 * expected * u.au, rtol=1e-9)
    assert orrery.potentials([[0, 0, 0]], 1, at=point, units="solar") == pytest.approx(
        -39.4769, 1e-5
    )


def test_a_galaxy_of_float32_quantities_does_not_overflow():
    positions, mass = np.float32([[0, 0, 0], [8, 0, 0]]) * u.kpc, np.float32(1e11) * u.Msun
    found = orrery.potentials(positions, mass, units="si")[0]
    assert u.isclose(found, -constants.G * 1e11 * u.Msun / (8 * u.kpc), rtol=1e-6)


def test_other_libraries_units_are_never_stripped():
    import pynbody
    import unyt

    for positions in [pynbody.array.SimArray(np.eye(3), "kpc"), unyt.unyt_array(np.eye(3), "kpc")]:
        with pytest.raises(TypeError, match="`positions` is in kpc"):
            orrery.accelerations(positions, 1)
    assert orrery.accelerations(pynbody.array.SimArray(np.eye(3)), 1).shape == (3, 3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"positions": np.ones((3, 5))}, "transpose"),
        ({"positions": [[0, 0, 0], [1, 0]]}, "`positions`"),
        ({"positions": np.ma.masked_equal(np.eye(3), 1)}, "masked"),
        ({"positions": np.eye(3) * 1j}, "real numbers"),
        ({"positions": np.zeros((3, 3))}, "ids 0 and 1 are at the same place"),
        ({"positions": np.diag([1, 1, np.nan])}, "finite"),
        ({"positions": np.eye(3) * u.kpc}, "`masses` has no unit"),
        ({"positions": np.eye(3) * u.kpc, "masses": 1 * u.Msun, "G": 1}, "`G` has no unit"),
        (
            {"positions": np.eye(3) * u.kpc, "masses": 1 * u.kg, "softening": 1},
            "`softening` has no",
        ),
        ({"masses": 1 * u.s, "units": "si"}, "`masses`.*not convertible"),
        ({"masses": 1 * u.kg, "units": "nbody"}, "no physical scale"),
        ({"masses": [1, 2]}, "2 values for 3 bodies"),
        ({"masses": -1}, "mass"),
        ({"softening": -1}, "softening"),
        ({"at": np.eye(3)}, "point 0 lies on the body"),
        ({"tolerance": 0.7}, "tolerance"),
        ({"G": 0}, "G must be"),
        ({"method": "tree"}, "fmm"),
        ({"device": "tpu"}, "gpu"),
    ],
)
def test_bad_input_is_named(changes, words):
    with pytest.raises((ValueError, TypeError), match=words):
        orrery.accelerations(**{"positions": np.eye(3), "masses": 1, **changes})
