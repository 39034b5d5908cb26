"""What can be read of a simulation, and the arrays that can be assigned."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._bodies import Bodies
from ._diagnostics import Diagnostics
from ._native import Simulation as NativeSimulation
from ._settings import Integrator
from ._snapshot import Snapshot
from ._types import Array, Values
from ._units import LENGTH, MASS, VELOCITY, Units, each, vectors

# The most bodies that a picture shows singly, and the most snapshots that it draws their trails from.
_MOST_WITH_TRAILS = 64
_TRAIL_SNAPSHOTS = 2000


class Present(Bodies):
    """The state that a `Simulation` has reached."""

    __slots__ = ("_native", "_units")
    _native: NativeSimulation
    _units: Units

    def energy(self) -> float:
        """The kinetic and the potential energy together, with softening and external fields."""
        return self._native.energy()

    def diagnostics(self) -> Diagnostics:
        """The energies, the momenta and the measured errors."""
        row = self._native.diagnostics()
        for name in ["momentum", "angular_momentum"]:
            row[name] = np.array([row.pop(f"{name}_{axis}") for axis in "xyz"])
        return Diagnostics(**{name: row[name] for name in Diagnostics._fields})

    def describe(self) -> str:
        """A line that says how gravity is computed and how the bodies are moved."""
        return self._native.describe()[1]

    def snapshot(self) -> Snapshot:
        """The bodies as they are now, to keep, measure, draw or write."""
        return Snapshot._of(self._native.snapshot())

    def _with_past(self) -> list[Snapshot]:
        past = self._native.retrace(_TRAIL_SNAPSHOTS) if len(self) <= _MOST_WITH_TRAILS else []
        return [*map(Snapshot._of, past), self.snapshot()]

    def _property(self, name: str) -> NDArray[Any]:
        return self._native.property(name)

    @property
    def positions(self) -> Array:
        """The positions now, of the shape (N, 3). To change them, assign a whole array."""
        return self._native.property("positions")

    @positions.setter
    def positions(self, values: Values) -> None:
        self._native.assign("positions", vectors("positions", values, self._units, LENGTH))

    @property
    def velocities(self) -> Array:
        """The velocities now, of the shape (N, 3). To change them, assign a whole array."""
        return self._native.property("velocities")

    @velocities.setter
    def velocities(self, values: Values) -> None:
        self._native.assign("velocities", vectors("velocities", values, self._units, VELOCITY))

    @property
    def masses(self) -> Array:
        """The masses. To change them, assign a whole array."""
        return self._native.property("masses")

    @masses.setter
    def masses(self, values: Values) -> None:
        self._native.assign("masses", each("masses", values, self._units, MASS))

    @property
    def softenings(self) -> Array:
        """The Plummer-equivalent softening lengths. To change them, assign a whole array."""
        return self._native.property("softenings")

    @softenings.setter
    def softenings(self, values: Values) -> None:
        self._native.assign("softenings", each("softenings", values, self._units, LENGTH))

    @property
    def time(self) -> float:
        """The time that has been reached, in the simulation's units."""
        return self._native.time()

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return self._native.steps()

    @property
    def units(self) -> Units:
        """What bare numbers mean, going in and coming out."""
        return self._units

    @property
    def integrator(self) -> Integrator:
        """The integrator that was asked for, or that was chosen for these bodies."""
        return self._native.describe()[0]

    @property
    def events(self) -> list[dict[str, Any]]:
        """The mergers and escapes so far, each with its `time`, `kind`, `id`, state and so on."""
        return self._native.events()

    def __len__(self) -> int:
        return self._native.count()
