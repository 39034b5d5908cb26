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
    max_energy_error: float
    merge: bool
    escape_radius: Values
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
_FULL_NAMES = {name: f"{table}.{name}" for table, names in _TABLES.items() for name in names}


def flatten(settings: Settings | None, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Each key by its full name. A dict for a whole table changes only the keys that it has."""
    if not isinstance(settings, Mapping | None):
        raise TypeError('`settings` must be a dict, such as {"time.end": 3}')
    given = plain({**(settings or {}), **keywords})
    if "G" in given:
        if "units" not in given:
            raise ValueError('`G` changes a system of units; name that too, as in units="nbody"')
        given["units"] = plain(Units(given["units"], given.pop("G")))
    flat = {}
    for key, value in given.items():
        if key in _TABLES and isinstance(value, dict):
            flat.update({f"{key}.{name}": item for name, item in value.items()})
        else:
            flat[_FULL_NAMES.get(key, key)] = value
    return flat
