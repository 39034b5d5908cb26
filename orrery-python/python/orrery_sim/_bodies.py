"""What a snapshot and a simulation have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native, _tables
from ._types import Frame, Indices, Table
from ._units import NBODY, Units

if TYPE_CHECKING:
    from ._snapshot import Snapshot

# An index, a name, a slice, a mask, or a list of indices or of names.
Which: TypeAlias = int | str | slice | Sequence[int] | Sequence[str] | NDArray[Any]

SPECIES = np.array(_native.species_names())


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """An edit of this array would change no body, so it is refused."""
    array.setflags(write=False)
    return array


class Bodies(ABC):
    """A `Snapshot` or a `Simulation`. Its arrays are read-only, and never change."""

    __slots__ = ()

    @abstractmethod
    def snapshot(self) -> "Snapshot":
        """The bodies as they are now."""

    def _with_past(self) -> list["Snapshot"]:
        """What a picture shows: the bodies now, after any snapshots that their trails go through."""
        return [self.snapshot()]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _property(self, name: str) -> NDArray[Any]: ...

    @property
    @abstractmethod
    def units(self) -> Units | None:
        """What the numbers mean."""

    @property
    def _system(self) -> Units:
        return self.units or NBODY

    def _counted(self) -> str:
        return "1 body" if len(self) == 1 else f"{len(self):,} bodies"

    @property
    def ids(self) -> NDArray[np.uint64]:
        """The numbers that follow the bodies from file to file, and that messages use."""
        return self._property("ids")

    @property
    def groups(self) -> NDArray[np.uint16]:
        """For each body, a number for the entry and the component that it came from."""
        return self._property("groups")

    @property
    def species(self) -> NDArray[np.str_]:
        """For each body: "gas", "halo", "disc", "bulge", "stars" or "black_hole"."""
        return frozen(SPECIES[self._property("species")])

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """The bodies' other values, such as `name`, `radius` and a file's own."""
        columns = self.snapshot()._native.columns()
        return {name: frozen(np.asarray(column)) for name, column in columns}

    @property
    def names(self) -> NDArray[np.str_]:
        """The bodies' names, which are empty where they have none."""
        return frozen(self.columns.get("name", np.full(len(self), "")).astype(str))

    def index(self, name: str) -> int:
        """The index of the body of this name, in any letter case."""
        names = self.names
        found = np.flatnonzero(np.char.lower(names) == name.lower())
        if len(found) != 1:
            known = ", ".join(names[names != ""][:20]) or "none"
            raise ValueError(f"{len(found)} bodies are named `{name}`; the names are: {known}")
        return int(found[0])

    def _indices(self, which: Which) -> Indices:
        if not isinstance(which, slice):
            given = np.atleast_1d(which)
            is_named = given.dtype.kind == "U" or given.size == 0
            which = np.array([self.index(name) for name in given], np.intp) if is_named else given
        indices = np.arange(len(self))[which]
        if indices.ndim != 1:
            raise IndexError("bodies are chosen by a flat list of indices, or by a mask")
        return indices

    def orbits(self, primary: int | str | None = None, frame: Frame = "heliocentric") -> Table:
        """The osculating elements of every body but the `primary`, with angles in degrees.

        The `primary` is an index or a name, and by default the heaviest body. In the "jacobi"
        `frame`, a body orbits the primary and the bodies before it; in the "barycentric", all.

        The columns are id, name, semi_major_axis, eccentricity, inclination, node,
        argument_of_pericentre, longitude_of_pericentre, true_anomaly, mean_anomaly, true_longitude,
        mean_longitude, pericentre, apocentre, period and time_since_pericentre. What an orbit lacks
        is NaN.
        """
        now = self.snapshot()
        if not len(now):
            raise ValueError("there are no bodies; add at least one")
        [centre] = now._indices(int(np.argmax(now.masses)) if primary is None else primary)
        elements = dict(_native.orbits(now._native, int(centre), frame))
        columns = {"id": now.ids, "name": now.names, **elements}
        others = np.arange(len(now)) != centre
        return _tables.of_columns({name: column[others] for name, column in columns.items()})
