"""Forces and potentials alone."""

from typing import Any, NamedTuple, TypedDict, Unpack

from . import _native
from ._settings import Device, Kernel, Method
from ._types import Array, Values
from ._units import (
    LENGTH,
    MASS,
    NBODY,
    UnitsLike,
    each,
    has_unit,
    system_for,
    vectors,
)


class Field(NamedTuple):
    """The accelerations, of the shape (N, 3), and the potentials for each unit of mass."""

    accelerations: Array
    potentials: Array


class Options(TypedDict, total=False):
    """The keywords of `field`."""

    at: Values | None
    softening: Values | None
    tolerance: float | None
    G: Values | None
    units: "UnitsLike | None"
    method: Method
    kernel: Kernel
    device: Device
    progress: bool | None


def field(
    positions: Values,
    masses: Values,
    *,
    at: Values | None = None,
    softening: Values | None = None,
    tolerance: float | None = None,
    G: Values | None = None,
    units: "UnitsLike | None" = None,
    method: Method = "auto",
    kernel: Kernel = "spline",
    device: Device = "auto",
    progress: bool | None = None,
) -> Field:
    """The accelerations and the potentials together, for the cost of either.

    Args:
        positions: An array of the shape (N, 3).
        masses: One for each body, or one for all.
        at: Points of the shape (M, 3) at which the field is wanted, in place of at the bodies.
        softening: The Plummer-equivalent length, for each body or for all. The force is Newtonian
            beyond 2.8 times the larger length of a pair. The default is point masses.
        tolerance: The relative force error that 99% of the bodies stay under. The default is 1e-2
            for softened bodies, and for point masses the exact sum, at a cost of N².
        G: The constant of gravitation. It is 1 unless there are `units` or quantities.
        units: What bare numbers mean; see `Units`.
        method: "direct" sums every pair, and "fmm" is the fast multipole method.
        kernel: The shape of the softening.
        device: Where the sums are done.
        progress: Whether a long sum shows a bar. By default it does in a terminal or a notebook.

    If `positions` or `masses` is an astropy quantity, so are the results.
    """
    is_quantity = has_unit(positions) or has_unit(masses)
    if is_quantity or has_unit(softening) or has_unit(at) or units is not None or G is not None:
        system = system_for(
            units, G, positions=positions, masses=masses, softening=softening, at=at
        )
    else:
        system = NBODY
    sources = (
        vectors("positions", positions, system, LENGTH),
        each("masses", masses, system, MASS),
        each("softening", 0.0 if softening is None else softening, system, LENGTH),
    )
    points = None if at is None else vectors("at", at, system, LENGTH)
    settings = {"method": method, "device": device, "kernel": kernel, "tolerance": tolerance}
    pulls, depths = _native.field(sources, points, system.G, settings, progress)
    if not is_quantity:
        return Field(pulls, depths)
    speed: Any = system.velocity
    return Field(pulls << speed**2 / system.length, depths << speed**2)


def accelerations(positions: Values, masses: Values, **options: Unpack[Options]) -> Array:
    """Each body's acceleration, or that `at` other points, in the shape (N, 3).

    The `options` are those of `field`. G is 1 unless it, `units` or quantities are given.

    >>> accelerations([[0, 0, 0], [2, 0, 0]], [8, 1]).round(12)[:, 0].tolist()
    [0.25, -2.0]
    """
    return field(positions, masses, **options).accelerations


def potentials(positions: Values, masses: Values, **options: Unpack[Options]) -> Array:
    """The potential at each body, without its own, or that `at` other points.

    The `options` are those of `field`.
    """
    return field(positions, masses, **options).potentials


def release_memory() -> None:
    """Frees the 150 bytes a body that `field` keeps to make its next call quicker."""
    _native.release_memory()
