"""Bodies at one time, and the files that hold them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._bodies import Bodies, Which
from ._native import Snapshot as NativeSnapshot
from ._origins import path_of
from ._types import Array, Path, Values
from ._units import (
    LENGTH,
    MASS,
    NUMBER,
    TIME,
    VELOCITY,
    Units,
    UnitsLike,
    each,
    has_unit,
    number,
    plain,
    refuse_masked,
    system_for,
    vectors,
)

_MEASURED_COLUMNS = {"radius": LENGTH, "age": TIME, "dust": MASS}


class Snapshot(Bodies):
    """Bodies at one time. It never changes, so its arrays are views and not copies.

    `snapshot[snapshot.species == "disc"]` is a snapshot of some of the bodies; indices, slices and
    names choose too.

    Args:
        positions: An array of the shape (N, 3).
        velocities: Likewise.
        masses: One for each body, or one for all. A body of mass 0 is a tracer.
        softening: Plummer-equivalent lengths, likewise. 0 is a point mass.
        time: When.
        units: What bare numbers mean. The default is the units of any quantities, or else G = 1.
        G: The constant of gravitation, in place of the units' own.
        ids: Whole numbers, all different. The default is 1, 2, 3 and so on.
        species: "gas", "halo", "disc", "bulge", "stars" or "black_hole", for each body or all.
        groups: Whole numbers up to 65,535, which pictures and measurements tell apart.
        names: Text for each body.
        columns: Other values for each body. Bodies with a `radius` merge when they touch.
    """

    __slots__ = ("_native",)

    def __init__(
        self,
        positions: Values,
        velocities: Values,
        masses: Values,
        *,
        softening: Values | None = None,
        time: Values = 0.0,
        units: "UnitsLike | None" = None,
        G: Values | None = None,
        ids: ArrayLike | None = None,
        species: str | Sequence[str] | NDArray[np.str_] = "stars",
        groups: ArrayLike = 0,
        names: Sequence[str] | NDArray[np.str_] | None = None,
        columns: Mapping[str, Values] | None = None,
    ) -> None:
        extra: dict[str, Any] = {**(columns or {}), **({} if names is None else {"name": names})}
        given = {"positions": positions, "velocities": velocities, "masses": masses}
        measured = {name: extra.get(name) for name in _MEASURED_COLUMNS}
        system = system_for(units, G, **given, **measured, softening=softening, time=time)
        for name, values in {"ids": ids, "groups": groups, "species": species, **extra}.items():
            refuse_masked(f"`{name}`", values)
        kinds, kind_of_each = np.unique(np.asarray(species, dtype=str), return_inverse=True)
        parts = {
            "positions": vectors("positions", positions, system, LENGTH),
            "velocities": vectors("velocities", velocities, system, VELOCITY),
            "masses": each("masses", masses, system, MASS),
            "softenings": None
            if softening is None
            else each("softening", softening, system, LENGTH),
            "ids": None if ids is None else _whole("ids", ids, np.uint64),
            "groups": _whole("groups", groups, np.uint16),
            "species": (kinds.tolist(), kind_of_each.astype(np.uint8).reshape(-1)),
            "columns": {name: _column(name, values, system) for name, values in extra.items()},
        }
        when = number("time", time, system, TIME)
        if not np.isfinite(when):
            raise ValueError(f"`time` is {when}; give a finite number")
        self._native = _native.Snapshot.from_parts(parts, when, plain(system))

    @classmethod
    def _of(cls, native: NativeSnapshot) -> Self:
        snapshot = cls.__new__(cls)
        snapshot._native = native
        return snapshot

    def snapshot(self) -> Self:
        """The snapshot itself."""
        return self

    def _property(self, name: str) -> NDArray[Any]:
        return self._native.property(name)

    @property
    def positions(self) -> Array:
        """The positions, of the shape (N, 3)."""
        return self._property("positions")

    @property
    def velocities(self) -> Array:
        """The velocities, of the shape (N, 3)."""
        return self._property("velocities")

    @property
    def masses(self) -> Array:
        """The masses."""
        return self._property("masses")

    @property
    def softenings(self) -> Array:
        """The Plummer-equivalent softening lengths; all 0 if the file has none."""
        return self._property("softenings")

    @property
    def time(self) -> float | None:
        """The time, if the file has one. In a cosmological file it is usually the scale factor."""
        return self._native.time()

    @property
    def units(self) -> Units | None:
        """What the numbers mean, if the file states that or `read` was told."""
        stated = self.header["units"]
        return None if stated is None else Units(stated)

    @property
    def header(self) -> dict[str, Any]:
        """What the file says: its `format`, whether it is `cosmological` or `periodic`, and so on."""
        return self._native.header()

    def in_units(self, units: UnitsLike) -> "Snapshot":
        """The same bodies, converted to other `units`."""
        return Snapshot._of(self._native.in_units(plain(units)))

    def write(
        self,
        path: Path,
        *,
        like: Path | None = None,
        units: "UnitsLike | None" = None,
        overwrite: bool = False,
    ) -> None:
        """Writes a .hdf5, .csv, .gadget or .tipsy file, whole or not at all.

        Args:
            path: The file. With `like` it may have any name.
            like: The GADGET, AREPO, SWIFT or tipsy file that these bodies came from. What is
                written is a copy of it with their positions, velocities and time.
            units: The units to write in. With `like`, those of that file, if it states none.
            overwrite: Whether a file of that name is replaced. The file `like` never is.
        """
        if like is None:
            (self if units is None else self.in_units(units))._native.write(path, overwrite)
        else:
            self._native.write_like(path, path_of(like), plain(units), overwrite)

    def __len__(self) -> int:
        return self._native.count()

    def __getitem__(self, which: Which) -> "Snapshot":
        return Snapshot._of(self._native.select(self._indices(which).astype(np.uintp)))

    def __repr__(self) -> str:
        when = "" if self.time is None else f" at time {self.time:g}"
        frame = ", comoving" if self.header["cosmological"] else ""
        return f"<Snapshot of {self._counted()}{when}; units: {self.units or 'not stated'}{frame}>"


def _whole(name: str, values: ArrayLike, kind: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    array, most = np.atleast_1d(values), np.iinfo(kind).max
    if array.ndim > 1 or array.dtype.kind not in "iu" or np.any((array < 0) | (array > most)):
        raise ValueError(f"`{name}` must be a list of whole numbers from 0 to {most:,}")
    return array.astype(kind)


def _column(name: str, values: Any, units: Units) -> NDArray[Any] | list[str]:
    if name in _MEASURED_COLUMNS:
        return each(name, values, units, _MEASURED_COLUMNS[name])
    array = np.atleast_1d(values)
    if array.dtype.kind == "b":
        array = array.astype(np.uint64)
    if name == "name" or array.dtype.kind in "USO":
        return [str(text) for text in array.astype(str)]
    if array.dtype.kind in "iu" and not has_unit(values) and np.all(array >= 0):
        return _whole(name, array, np.uint64)
    return each(name, values, units, NUMBER)


def read(path: Path, *, units: "UnitsLike | None" = None) -> Snapshot:
    """Reads a GADGET, AREPO, SWIFT, HDF5, tipsy, NEMO, JPL Horizons or text file, told by content.

    A run's folder gives its last output, and "PATH@TIME" the one at that time. The numbers stay as
    the file has them. `units` says what they mean, if the file does not.
    """
    return Snapshot._of(_native.Snapshot.read(path_of(path), plain(units)))


class Outputs(Sequence[Snapshot]):
    """The snapshots of a run, a trajectory or another code's folder, read as they are used."""

    def __init__(self, path: Path, *, units: "UnitsLike | None" = None) -> None:
        self._source = (os.path.abspath(path_of(path)), plain(units))
        self._native = _native.Outputs(*self._source)
        self._times = np.array(self._native.times)

    @property
    def times(self) -> Array:
        """The time of each."""
        return self._times.copy()

    def __len__(self) -> int:
        return len(self._times)

    @overload
    def __getitem__(self, index: int) -> Snapshot: ...
    @overload
    def __getitem__(self, index: slice) -> list[Snapshot]: ...
    def __getitem__(self, index: int | slice) -> Snapshot | list[Snapshot]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no output {index} among {len(self)}")
        return Snapshot._of(self._native.read(index % len(self)))

    def __repr__(self) -> str:
        return f"<Outputs: {len(self):,} in {self._source[0]}>"

    def __getstate__(self) -> tuple[str, Any]:
        return self._source

    def __setstate__(self, source: tuple[str, Any]) -> None:
        Outputs.__init__(self, source[0], units=source[1])
