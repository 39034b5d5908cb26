"""Keys of a scene, from a dict and from keywords."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._types import Settings, Values
from ._units import Units, UnitsLike, plain

Method = Literal["auto", "direct", "fmm"]
Device = Literal["auto", "cpu", "gpu"]
Kernel = Literal["spline", "plummer"]
Integrator = Literal["auto", "leapfrog", "yoshida4", "ias15", "wisdom-holman", "hermite"]
# One length, or a length for each species.
Softening = Values | Mapping[str, Values] | None


class Keys(TypedDict, total=False):
    """The keys of a scene that are keywords too, without the names of their tables."""

    units: "UnitsLike | None"
    G: Values | None
    seed: int
    count: int | float
    isolated: bool
    fields: Sequence[Settings]
    forces: Sequence[Settings]
    softening: Softening
    tolerance: float | None
    method: Method
    device: Device
    kernel: Kernel
    start: Values
    end: Values
    integrator: Integrator
    step: Values | None
    accuracy: float | None
    max_energy_error: float | None
    merge: bool
    escape_radius: Values | None
    camera: Settings
    look: Settings


_TABLES = {
    "gravity": ["softening", "tolerance", "method", "device", "kernel"],
    "time": ["start", "end", "integrator", "step", "accuracy", "max_energy_error"],
    "events": ["merge", "escape_radius"],
    "output": [],
    "camera": [],
    "look": [],
}
_OPTIONAL = ["step", "accuracy", "tolerance", "max_energy_error", "escape_radius"]
_FULL_NAMES = {name: f"{table}.{name}" for table, names in _TABLES.items() for name in names}


def by_full_name(settings: Settings | None, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Each key by its full name. A dict for a whole table changes only the keys that it has."""
    if not isinstance(settings, Mapping | None):
        raise TypeError('`settings` must be a dict, such as {"time.end": 3}')
    flat = {}
    for key, value in {**(settings or {}), **keywords}.items():
        if key in _TABLES and isinstance(value, Mapping):
            flat.update({f"{key}.{name}": item for name, item in value.items()})
        else:
            flat[_FULL_NAMES.get(key, key)] = value
    return flat


def flatten(settings: Settings | None, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that have a value, by their full names and as a scene would hold them."""
    flat: dict[str, Any] = plain(by_full_name(settings, keywords))
    if "G" in flat:
        if "units" not in flat:
            raise ValueError('`G` changes a system of units; name that too, as in units="nbody"')
        flat["units"] = plain(Units(flat["units"], flat.pop("G")))
    return flat


def blank_keys(settings: Settings | None, keywords: Mapping[str, Any]) -> list[str]:
    """The keys that are None, and so are to be left out from now on."""
    blank = [key for key, value in by_full_name(settings, keywords).items() if value is None]
    for key in blank:
        if key not in map(_FULL_NAMES.get, _OPTIONAL):
            raise ValueError(f"give `{key}` a value; only {', '.join(_OPTIONAL)} can be None")
    return blank
