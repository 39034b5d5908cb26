"""Measurements of a snapshot or a simulation. `docs/analysis.md` defines them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native, _tables
from ._bodies import Bodies
from ._native import Disc as NativeDisc
from ._origins import snapshot_of
from ._settings import Softening, flatten
from ._types import Array, Frame, Indices, Table, Values
from ._units import LENGTH, NUMBER, VELOCITY, Dimension, Units, each, number, numbers


class Centre(NamedTuple):
    """Where a system is, and how it moves."""

    position: Values
    velocity: Values = (0.0, 0.0, 0.0)


class Shape(NamedTuple):
    """The ratios b/a and c/a, and the directions of the major, intermediate and minor axis."""

    axis_ratios: Array
    axes: Array


class Bar(NamedTuple):
    """A₂, the A₂ of a round disc of as many bodies, the long axis's angle in degrees, and where."""

    strength: float
    noise: float
    angle: float
    radius: float


class Population:
    """Some bodies, seen from a `centre`: by default that of their main concentration.

    Each counts by its mass. If none has any, each counts as 1. For a part of the bodies, give
    `snapshot[mask]`.
    """

    def __init__(self, bodies: Bodies, centre: Centre | None = None) -> None:
        now = snapshot_of(bodies)
        self._units = now._system
        place = None if centre is None else _place(centre, self._units)
        self._native = _native.Population(now._native, place)

    @property
    def centre(self) -> Centre:
        """The centre."""
        return Centre(*np.array(self._native.centre()))

    @property
    def mass(self) -> float:
        """The whole mass."""
        return self._native.mass()

    @property
    def spin_axis(self) -> Array:
        """The direction of the angular momentum of the inner half of the mass."""
        return np.array(self._native.spin_axis())

    def rotational_support(self) -> float:
        """The share of the inner half's kinetic energy that is in net rotation."""
        return self._native.rotational_support()

    def lagrangian_radius(self, share: Values = 0.5) -> Any:
        """The radius that holds a `share` of the mass, or an array for several shares."""
        return _for_each(self._native.lagrangian_radius, _shares(share, self._units))

    def mass_within(self, radius: Values) -> Any:
        """The mass within a `radius`, or an array for several."""
        return _for_each(self._native.mass_within, numbers("radius", radius, self._units, LENGTH))

    def profile(self, edges: Values | None = None) -> Table:
        """Spherical shells between `edges`, or up to 32 chosen ones. Empty shells are left out.

        The columns are edges, radius, count, enclosed_mass, density, radial_velocity, rotation,
        radial_dispersion, tangential_dispersion and anisotropy.
        """
        shells = self._native.profile(_edges(edges, self._units))
        return _profile([{**shell, "anisotropy": beta} for shell, beta in shells])

    def shape(self, radius: Values | None = None) -> Shape:
        """The ellipsoid whose major semi-axis is `radius`, by default the half-mass radius."""
        radius = self.lagrangian_radius() if radius is None else radius
        found = self._native.shape(number("radius", radius, self._units, LENGTH))
        return Shape(np.array(found["axis_ratios"]), np.array(found["axes"]))

    def disc(self, axis: Values | None = None) -> "Disc":
        """The same bodies in cylindrical coordinates about `axis`, by default the spin axis."""
        axis = self.spin_axis if axis is None else axis
        return Disc(self._native.disc(_vector("axis", axis, self._units, NUMBER)), self._units)


class Disc:
    """What `Population.disc` gives."""

    def __init__(self, native: NativeDisc, units: Units) -> None:
        self._native, self._units = native, units

    @property
    def axes(self) -> Array:
        """Rows of two directions in the plane and the axis: `positions @ axes.T` is face-on."""
        return np.array(self._native.axes())

    def lagrangian_radius(self, share: Values = 0.5) -> Any:
        """The distance from the axis that holds a `share` of the mass, or an array for several."""
        return _for_each(self._native.lagrangian_radius, _shares(share, self._units))

    def half_mass_height(self) -> float:
        """The distance from the plane that holds half of the mass."""
        return self._native.half_mass_height()

    def bar(self) -> Bar:
        """The strongest twofold pattern in the inner 60% of the mass."""
        bar = Bar(**self._native.bar())
        return bar._replace(angle=float(np.degrees(bar.angle)))

    def profile(self, edges: Values | None = None) -> Table:
        """Rings between `edges`, or up to 30 chosen ones. Empty rings are left out.

        The columns are edges, radius, count, surface_density, rms_height, radial_velocity, rotation,
        dispersions (outward, around and along the axis) and bar_strength.
        """
        rings = self._native.profile(_edges(edges, self._units))
        for ring in rings:
            ring["bar_strength"] = ring.pop("bar")["strength"]
        return _profile(rings)


def bound(bodies: Bodies, *, softening: Softening = None) -> Indices:
    """The indices of the bodies that their own gravity binds.

    `softening` replaces the bodies' own. Where they have none, it is chosen as for a simulation.
    """
    return _native.bound(snapshot_of(bodies)._native, _settings(softening))


def binaries(bodies: Bodies, *, softening: Softening = None) -> Indices:
    """Rows of two indices, for the bound pairs of point masses that have no third body close by."""
    pairs = _native.binaries(snapshot_of(bodies)._native, _settings(softening))
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def circular_speeds(
    bodies: Bodies,
    radii: Values,
    *,
    centre: Centre | None = None,
    axis: Values = (0.0, 0.0, 1.0),
    softening: Softening = None,
) -> Array:
    """The rotation curve: the speeds that balance the bodies' own mean pull on circles of `radii`."""
    now = snapshot_of(bodies)
    units = now._system
    place = _place(Population(now).centre if centre is None else centre, units)
    direction = _vector("axis", axis, units, NUMBER)
    sizes = each("radii", radii, units, LENGTH)
    if not any(direction) or not np.all(sizes >= 0):
        raise ValueError("the `axis` must be a direction, and the `radii` zero or more")
    speeds = _native.circular_speeds(
        now._native, _settings(softening), place, direction, sizes.tolist()
    )
    return np.array(speeds)


def friends_of_friends(
    bodies: Bodies, linking_length: Values, *, fewest: int = 20
) -> list[Indices]:
    """The indices of each set that steps within `linking_length` join, from the largest down.

    A periodic box is not wrapped.
    """
    now = snapshot_of(bodies)
    return _native.friends_of_friends(now._native, _link(linking_length, now._system), fewest)


def measure(
    bodies: Bodies, *, linking_length: Values | None = None, frame: Frame = "heliocentric"
) -> dict[str, Any]:
    """Every measurement that suits the bodies: what `orrery info --measure --json` prints."""
    now = snapshot_of(bodies)
    link = None if linking_length is None else _link(linking_length, now._system)
    return _native.measure(now._native, link, frame)


def _settings(softening: Softening) -> dict[str, Any]:
    return flatten({"softening": softening}, {})


def _link(length: Values, units: Units) -> float:
    value = number("linking_length", length, units, LENGTH)
    if not value > 0:
        raise ValueError("`linking_length` must be above zero")
    return value


def _vector(name: str, value: Values, units: Units, dimension: Dimension) -> list[float]:
    vector = numbers(name, value, units, dimension)
    if vector.shape != (3,) or not np.all(np.isfinite(vector)):
        raise ValueError(f"`{name}` must be three finite numbers")
    return [float(component) for component in vector]


def _place(centre: Centre, units: Units) -> tuple[list[float], list[float]]:
    if not isinstance(centre, Centre):
        raise TypeError("give the centre as Centre(position, velocity)")
    position = _vector("position", centre.position, units, LENGTH)
    return position, _vector("velocity", centre.velocity, units, VELOCITY)


def _shares(share: Values, units: Units) -> Array:
    shares = numbers("share", share, units, NUMBER)
    if not np.all((shares >= 0) & (shares <= 1)):
        raise ValueError("a share of the mass runs from 0 to 1")
    return shares


def _edges(edges: Values | None, units: Units) -> list[float] | None:
    if edges is None:
        return None
    radii = each("edges", edges, units, LENGTH)
    if len(radii) < 2 or not (radii[0] >= 0 and np.all(np.diff(radii) > 0)):
        raise ValueError("`edges` must be two or more rising radii")
    return [float(radius) for radius in radii]


def _for_each(function: Callable[[float], float], values: Array) -> Any:
    return np.vectorize(function, otypes=[float])(values)[()]


def _profile(rows: list[dict[str, Any]]) -> Table:
    if not rows:
        raise ValueError("no body lies between the edges; check their units")
    return _tables.of_rows(rows)
