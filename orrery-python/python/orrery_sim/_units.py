"""Systems of units, and the conversion of whatever is given into one."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._types import Array, Values


class Dimension(NamedTuple):
    """The powers of length, mass and time."""

    length: int = 0
    mass: int = 0
    time: int = 0


NUMBER = Dimension()
LENGTH = Dimension(length=1)
MASS = Dimension(mass=1)
TIME = Dimension(time=1)
VELOCITY = Dimension(length=1, time=-1)
ACCELERATION = Dimension(length=1, time=-2)
GRAVITY = Dimension(length=3, mass=-1, time=-2)

_BARE = {np.ndarray, float, int, type(None)}
_FLOAT64 = np.dtype(np.float64)

UnitsLike: TypeAlias = "Units | str | Mapping[str, Any]"


class Units:
    """A system of units: what bare numbers mean, and so what G is.

    `system` is "nbody" (G = 1), "galactic" (kpc, 1e10 Msun, km/s), "cluster" (pc, Msun, Myr),
    "solar" (au, Msun, yr), "si", or a dict of `length`, `mass`, and `time` or `velocity`. `G`
    replaces the true value. With astropy, `sim.positions * sim.units.length` is a quantity.

    >>> round(Units("galactic").G)
    43009
    """

    __slots__ = ("_G", "_name", "_sizes", "_table")

    def __init__(self, system: UnitsLike = "nbody", G: Values | None = None) -> None:
        self._table, self._name, self._G, self._sizes = _native.resolve_units(plain(system), None)
        if G is not None:
            resolved = _native.resolve_units(self._table, number("G", G, self, GRAVITY))
            self._table, self._name, self._G, self._sizes = resolved

    @property
    def G(self) -> float:
        """The constant of gravitation in these units."""
        return self._G

    @property
    def length(self) -> Any:
        """The unit of length, as astropy's."""
        return self._as_astropy(LENGTH)

    @property
    def mass(self) -> Any:
        """The unit of mass, as astropy's."""
        return self._as_astropy(MASS)

    @property
    def time(self) -> Any:
        """The unit of time, as astropy's."""
        return self._as_astropy(TIME)

    @property
    def velocity(self) -> Any:
        """The unit of velocity, as astropy's."""
        return self._as_astropy(VELOCITY)

    def value_of(self, quantity: Values) -> float:
        """The number that "1 Gyr", "km/s" or one of astropy's quantities comes to in these units."""
        return _native.in_units(str(plain(quantity)), self._table, None)

    def _as_astropy(self, dimension: Dimension) -> Any:
        from astropy import units as u

        if self._sizes is None:
            raise ValueError(
                "N-body units have no physical scale; use bare numbers, or name physical `units`"
            )
        families = [
            [u.Mpc, u.kpc, u.pc, u.au, u.km, u.m, u.cm],
            [u.Msun, u.kg, u.g],
            [u.Gyr, u.Myr, u.yr, u.day, u.s],
        ]
        length, mass, time = map(_familiar, self._sizes, families)
        if dimension == VELOCITY:
            return _familiar(self._sizes[0] / self._sizes[2], [u.km / u.s, length / time])
        return length**dimension.length * mass**dimension.mass * time**dimension.time

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Units) and (self._G, self._sizes) == (other._G, other._sizes)

    def __hash__(self) -> int:
        return hash((self._G, self._sizes))

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"Units({self._table!r})"


def _familiar(size: float, units: list[Any]) -> Any:
    """The unit of this `size` in SI: one of the `units` if it is that, or a multiple of one."""
    from astropy.units import Unit

    sizes = [unit.decompose().scale for unit in units]
    nearest = int(np.argmin(np.abs(np.log(size / np.array(sizes)))))
    factor = size / sizes[nearest]
    return units[nearest] if abs(factor - 1) < 1e-14 else Unit(factor * units[nearest])


def has_unit(value: Any) -> bool:
    """Whether `value`, or anything in a list of them, is more than bare numbers."""
    if type(value) in _BARE:
        return False
    if isinstance(value, list | tuple):
        return any(map(has_unit, value))
    return isinstance(value, str) or _is_astropy(value) or _is_foreign(value)


def _is_astropy(value: Any) -> bool:
    return hasattr(getattr(value, "unit", None), "physical_type")


def _linear(quantity: Any) -> Any:
    """A logarithm such as `5 * u.dex(u.Msun)`, which no factor converts, as what it stands for."""
    if hasattr(quantity.unit, "physical_unit"):
        unit = quantity.unit.physical_unit
        return quantity.unit.to(unit, np.asarray(quantity, dtype=np.float64)) * unit
    return quantity


def refuse_masked(name: str, value: Any) -> None:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked values; fill them in, or leave those bodies out")


def _is_foreign(value: Any) -> bool:
    """Whether it has the units of unyt, pint or pynbody, whose arrays may also have none."""
    units = getattr(value, "units", None)
    return units is not None and type(units).__name__ != "NoUnit"


def _refuse_foreign(name: str, value: Any) -> None:
    if _is_foreign(value) and not _is_astropy(value):
        raise TypeError(
            f"`{name}` is in {value.units}, but only astropy's units are understood; convert it, "
            "take `np.asarray` of that, and say what the numbers mean with `units`"
        )


def numbers(name: str, value: Values, units: Units, dimension: Dimension) -> Array:
    """`value` in `units`, as an aligned array of float64. It is not copied if it is that already."""
    if type(value) is np.ndarray and value.dtype is _FLOAT64 and value.flags.aligned:
        return value
    if type(value) is float:
        return np.array(value)
    refuse_masked(f"`{name}`", value)
    if has_unit(value):
        value = _converted(name, value, units, dimension)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"`{name}`: {error}") from None
    # NumPy keeps whole numbers as large as 2 * 10**30 as objects.
    if array.dtype.kind not in "fiu":
        for item in array.flat:
            if not isinstance(item, int | float):
                raise TypeError(f"`{name}` must be real numbers, not {type(item).__name__}")
    return np.require(array, np.float64, "A")


def _converted(name: str, value: Any, units: Units, dimension: Dimension) -> Any:
    if isinstance(value, list | tuple):
        return [numbers(name, item, units, dimension) for item in value]
    _refuse_foreign(name, value)
    try:
        if isinstance(value, str):
            return _native.in_units(value, units._table, dimension)
        value = _linear(value)
        factor = value.unit.to("" if dimension == NUMBER else units._as_astropy(dimension))
    except ValueError as error:
        raise ValueError(f"`{name}`: {error}") from None
    # In float32, the product could overflow.
    return numbers(name, np.asarray(value), units, dimension) * factor


def number(name: str, value: Values, units: Units, dimension: Dimension) -> float:
    """`value` in `units`, where it must be one number."""
    if type(value) is float:
        return value
    array = numbers(name, value, units, dimension)
    if array.ndim != 0:
        raise ValueError(f"`{name}` must be one number, but has the shape {array.shape}")
    return float(array)


def each(name: str, value: Values, units: Units, dimension: Dimension) -> Array:
    """`value` in `units`, where it must be one number for each body or one for all."""
    array = numbers(name, value, units, dimension)
    if array.ndim > 1:
        raise ValueError(f"`{name}` has the shape {array.shape}; give one number for each body")
    return array if array.ndim else array.reshape(1)


def vectors(name: str, value: Values, units: Units, dimension: Dimension) -> Array:
    """`value` in `units`, where it must have the shape (N, 3)."""
    array = numbers(name, value, units, dimension)
    if array.ndim != 2 or array.shape[1] != 3:
        advice = "; transpose it with .T" if array.ndim == 2 and len(array) == 3 else ""
        raise ValueError(f"`{name}` has the shape {array.shape}, but (N, 3) is needed{advice}")
    return array


def system_for(units: "UnitsLike | None", G: Values | None, **given: Any) -> Units:
    """The units that are named; else those of the quantities that are `given`; else G = 1."""
    if units is not None:
        return units if isinstance(units, Units) and G is None else Units(units, G)
    bare = [name for name, value in given.items() if not has_unit(value)]
    if len(bare) == len(given):
        return NBODY if G is None else Units("nbody", G)
    for name, value in given.items():
        _refuse_foreign(name, value)
    # Zero is the same in any unit.
    bare = [name for name in bare if given[name] is not None and np.any(given[name])]
    bare += ["G"] if G is not None and not has_unit(G) else []
    if bare:
        raise ValueError(
            f"`{bare[0]}` has no unit, but other values have; give it one, "
            "or say what bare numbers mean with `units`"
        )
    system = {"length": "positions", "mass": "masses", "velocity": "velocities"}
    usual = {"length": "kpc", "mass": "Msun", "velocity": "km/s"}
    return Units({key: _unit_of(given.get(name)) or usual[key] for key, name in system.items()}, G)


def _unit_of(value: Any) -> str | None:
    if isinstance(value, list | tuple):
        return next(filter(None, map(_unit_of, value)), None)
    return plain(_linear(value).unit) if _is_astropy(value) else None


def plain(value: Any) -> Any:
    """`value` as a scene would hold it: dicts, lists, numbers and text."""
    if isinstance(value, Units):
        return value._table
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, int) and abs(value) >= 2**63:
        return float(value)
    if hasattr(value, "physical_type"):
        return plain(1.0 * value)
    refuse_masked("a setting", value)
    if _is_astropy(value):
        value = _linear(value)
        return _as_text(np.asarray(value, dtype=np.float64), value.unit.decompose())
    if _is_foreign(value):
        raise TypeError(f'only astropy\'s units are understood; write {value} as text, as "3 kpc"')
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value.__fspath__() if hasattr(value, "__fspath__") else value


def _as_text(values: Array, unit: Any) -> Any:
    if values.ndim:
        return [_as_text(value, unit) for value in values]
    size = float(values * unit.scale)
    factors = [f"{base}^{power}" for base, power in zip(unit.bases, unit.powers, strict=True)]
    return " ".join([repr(size), *factors]) if factors else size


NBODY = Units()
