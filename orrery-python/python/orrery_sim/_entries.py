"""The keywords of `Simulation.add`, as an entry of a scene."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._units import plain

# Elsewhere these names are of angles in radians, so a bare number under one could mean either.
_SHORT_ANGLES = {
    "i": "inclination",
    "inc": "inclination",
    "Omega": "node",
    "omega": "argument_of_pericentre",
    "pomega": "longitude_of_pericentre",
    "f": "true_anomaly",
    "M": "mean_anomaly",
    "L": "mean_longitude",
}
_ELEMENTS = {
    *["semi_major_axis", "a", "pericentre", "pericenter", "period", "eccentricity", "e"],
    *["apocentre", "apocenter"],
    *["argument_of_pericenter", "longitude_of_pericenter", "longitude_of_node", "distance"],
    *_SHORT_ANGLES,
    *_SHORT_ANGLES.values(),
}
_INSTEAD = {
    "m": "mass",
    "r": "radius",
    "P": "period",
    "hash": "name",
    **dict.fromkeys(["x", "y", "z"], "position"),
    **dict.fromkeys(["vx", "vy", "vz"], "velocity"),
}


def entry_of(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The entry, with any orbital elements gathered under `orbit`."""
    entry: dict[str, Any] = plain(keywords)
    for name, value in entry.items():
        if name in _INSTEAD:
            raise TypeError(f"there is no keyword `{name}`; use `{_INSTEAD[name]}`")
        if name in ("around", "primary") and np.asarray(value).dtype.kind in "iu":
            raise TypeError(f"`{name}` takes names, not indices; add those bodies with a `name`")
        if name in _SHORT_ANGLES and not isinstance(value, str) and value != 0:
            raise ValueError(
                f'`{name}={value}` could be in degrees or radians; write {name}="{value} rad", '
                f"or {_SHORT_ANGLES[name]}={value} for degrees"
            )
    # For a model, `q` is Toomre's.
    names = [name for name in entry if name in _ELEMENTS or (name == "q" and "model" not in entry)]
    if names:
        entry["orbit"] = {**entry.get("orbit", {}), **{name: entry.pop(name) for name in names}}
    return entry
