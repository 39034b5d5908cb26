"""N-body gravity, integrators, models, analysis and pictures, with NumPy arrays in and out.

>>> import orrery_sim as orrery
>>> sim = orrery.Simulation.from_scene("plummer", {"count": 500})
>>> sim.advance_to(0.5)
>>> sim.positions.shape
(500, 3)

The manual is `docs/python.md`.
"""

import os

from . import _native
from ._analysis import (
    Centre,
    Disc,
    Population,
    binaries,
    bound,
    circular_speeds,
    friends_of_friends,
    measure,
)
from ._callbacks import State
from ._diagnostics import Diagnostics
from ._gravity import Field, accelerations, field, potentials, release_memory
from ._pictures import Image, export, plot, projected_density, render
from ._runs import resume, run, scenes
from ._simulation import Simulation
from ._snapshot import Outputs, Snapshot, read
from ._units import Units

__version__ = _native.VERSION
__all__ = [
    "Centre",
    "Diagnostics",
    "Disc",
    "Field",
    "Image",
    "Outputs",
    "Population",
    "Simulation",
    "Snapshot",
    "State",
    "Units",
    "accelerations",
    "binaries",
    "bound",
    "circular_speeds",
    "export",
    "field",
    "friends_of_friends",
    "measure",
    "plot",
    "potentials",
    "projected_density",
    "read",
    "release_memory",
    "render",
    "resume",
    "run",
    "scenes",
]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)
