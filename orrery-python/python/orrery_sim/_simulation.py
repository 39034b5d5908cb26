"""Starting a simulation, moving it and changing it."""

import pathlib
from collections.abc import Mapping, Sequence, Sized
from typing import Any, Self, Unpack

import numpy as np

from . import _pictures, _saving
from ._bodies import Bodies, Which
from ._callbacks import Callback, Force, ForceAdapter, adapt
from ._entries import entry_of
from ._native import Simulation as NativeSimulation
from ._origins import scene_of
from ._present import Present
from ._settings import Keys, blank_keys, flatten
from ._snapshot import Snapshot, read
from ._types import Path, Settings, Values
from ._units import TIME, Units, UnitsLike, number, system_for

# That so few bodies with no softening are point masses goes without saying.
_FEW = 100


class Simulation(Present):
    """Bodies that move under their own gravity, and whatever else acts on them.

    `Simulation(positions, velocities, masses)` starts from arrays, `Simulation()` with no bodies,
    and `Simulation.from_scene` from a scene, a file or a snapshot. G is 1 unless `units`, `G` or
    astropy quantities are given.

    `settings` are keys of a scene, as in `{"time.integrator": "ias15"}`. The usual ones are
    keywords too: units, G, softening, tolerance, method, device, kernel, integrator, step,
    accuracy, start, end, max_energy_error, merge, escape_radius, fields, forces, camera and look.

    The steps do not depend on the times that are asked for, so looking changes no bit of the paths.

    >>> sim = Simulation(units="solar")
    >>> sim.add(name="Sun", mass=1)
    >>> sim.add(name="Earth", mass="1 Mearth", a=1, e=0.0167)
    >>> sim.advance_to("10 yr")
    >>> sim.orbits().eccentricity.round(4).tolist()
    [0.0167]
    """

    # Without a `__dict__`, `sim.dt = 0.1` is an error and not a setting that is silently ignored.
    __slots__ = ("_epoch",)

    def __init__(
        self,
        positions: Values | None = None,
        velocities: Values | None = None,
        masses: Values | None = None,
        settings: Settings | None = None,
        **keys: Unpack[Keys],
    ) -> None:
        given: dict[str, Any] = {**(settings or {}), **keys}
        units, G = given.pop("units", None), given.pop("G", None)
        if positions is None and velocities is None and masses is None:
            origin: Any = {}
            given["units"] = system_for(units, G)
        elif positions is None or velocities is None or masses is None:
            raise TypeError(
                "give positions, velocities and masses, or use `Simulation.from_scene` "
                "for a scene, a file or a snapshot"
            )
        else:
            is_by_species = isinstance(given.get("softening"), Mapping)
            softening = None if is_by_species else given.pop("softening", None)
            if softening is None and isinstance(positions, Sized) and len(positions) <= _FEW:
                softening = 0.0
            bodies = Snapshot(positions, velocities, masses, softening=softening, units=units, G=G)
            origin = bodies._native
        self._take(NativeSimulation.open(origin, flatten(given, {})))

    def _take(self, native: NativeSimulation) -> Self:
        self._native, self._units = native, Units(native.scene()["units"])
        self._epoch = native.epoch()
        return self

    @classmethod
    def _of(cls, native: NativeSimulation) -> Self:
        return cls.__new__(cls)._take(native)

    @classmethod
    def from_scene(
        cls,
        scene: Path | Settings | Snapshot,
        settings: Settings | None = None,
        **keys: Unpack[Keys],
    ) -> Self:
        """Starts from a built-in scene's name, a TOML file, a dict like one, or a snapshot or its file.

        `settings` and the keywords change its keys, as in `{"count": 100_000}`. A snapshot that
        Orrery made brings its fields, forces and events.
        """
        origin = scene.snapshot()._native if isinstance(scene, Bodies) else scene_of(scene)
        if isinstance(scene, Simulation):
            _saving.report_forces_left_out(scene._native)
        return cls._of(NativeSimulation.open(origin, flatten(settings, keys)))

    @classmethod
    def load(
        cls, path: Path, *, forces: Sequence[Force] = (), units: "UnitsLike | None" = None
    ) -> Self:
        """Goes on from what `save` wrote. Give again any `forces` that are written in Python.

        `units` says what the numbers mean, in a format that does not keep that.
        """
        path = pathlib.Path(path)
        if _saving.holds_simulation(path):
            return cls._of(_saving.load(path, forces, units))
        loaded = cls.from_scene(read(path, units=units))
        for force in forces:
            loaded.add_force(force)
        return loaded

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes a file, whole or not at all.

        From a .orrery file, `load` goes on to the bit; it replaces an earlier one. A .hdf5, .csv,
        .gadget or .tipsy file is a snapshot that other programs read, and is replaced only with
        `overwrite`.
        """
        _saving.save(self._native, pathlib.Path(path), overwrite)

    def advance_to(
        self,
        time: Values | None = None,
        *,
        callback: Callback | None = None,
        progress: bool | None = None,
    ) -> None:
        """Moves the bodies to exactly `time`, which may be past. The default is the scene's end.

        `callback` gets the `State` after each step, and stops the simulation by returning True.
        Ctrl-C stops it after a step too, and a second one within the step. `progress` says whether
        a long call shows a bar, as it does by default in a terminal or a notebook.

        Raises RuntimeError, as a run does, if the energy error has passed `max_energy_error`.
        """
        if type(time) is not float:
            time = self._native.scene()["time"].get("end") if time is None else time
            if time is None:
                raise ValueError("the scene has no `time.end`; give a time")
            time = number("time", time, self._units, TIME)
        if self._epoch is not None and time < self._epoch / 2 < self.time:
            raise ValueError(
                f"the clock is a Julian date, at {self.time}, so {time} is thousands of years ago; "
                "use `advance_by` for a duration, or count from now with `set(start=0)`"
            )
        self._native.advance_to(time, None if callback is None else adapt(callback), progress)

    def advance_by(
        self, duration: Values, *, callback: Callback | None = None, progress: bool | None = None
    ) -> None:
        """As `advance_to`, counted from now."""
        end = self.time + number("duration", duration, self._units, TIME)
        self._native.advance_to(end, None if callback is None else adapt(callback), progress)

    def step(
        self, count: int = 1, *, callback: Callback | None = None, progress: bool | None = None
    ) -> None:
        """Takes `count` of the integrator's own steps, backward if that is negative.

        It is the cheapest way on: the bodies are worked out only when they are looked at.
        """
        self._native.step(count, None if callback is None else adapt(callback), progress)

    def add(self, snapshot: Snapshot | None = None, /, **keys: Any) -> None:
        """Adds a body, a model, a file or a `snapshot`, by the keys of a scene's `[[bodies]]`.

        A body has a `mass` (0 for a tracer), and may have a `name` and a `radius`. It is placed by
        `position` and `velocity`, or by elements: `semi_major_axis` (`a`), `pericentre` or
        `period`; `eccentricity` (`e`) or `apocentre`; and in degrees `inclination`, `node`,
        `argument_of_pericentre`, and `true_anomaly` or `mean_anomaly`.

        An orbit goes round the heaviest body, with any companions inside the orbit of over 1% of its
        mass; or round the bodies that `around` names. The others recoil, so that the centre of mass
        stays as it was.
        """
        if not isinstance(snapshot, Snapshot | None):
            raise TypeError("give a `Snapshot`, or keywords such as mass=1, position=[0, 0, 0]")
        self._native.add(entry_of(keys), None if snapshot is None else snapshot._native)

    def remove(self, which: Which) -> None:
        """Removes bodies, by index, name, slice, mask or list."""
        marks = np.ones(len(self), dtype=bool)
        marks[self._indices(which)] = False
        self._native.keep(marks)

    def add_force(self, force: Force, *, reads_velocities: bool = True) -> None:
        """Lets a function from the `State` to accelerations of the shape (N, 3) act from now on.

        It is called at trial states, and more than once for some, so it must depend on its argument
        alone. Its work is left out of the energy error. `yoshida4` needs `reads_velocities=False`.
        """
        if not callable(force):
            raise TypeError(
                'give a function; built-in forces are set, as in forces=[{"model": ...}]'
            )
        name = getattr(force, "__name__", type(force).__name__)
        self._native.add_force(ForceAdapter(force, self._units), name, reads_velocities)

    def remove_forces(self) -> None:
        """Removes all that `add_force` has added. `set(forces=[])` removes the built-in ones."""
        self._native.remove_forces()

    def set(self, settings: Settings | None = None, **keys: Unpack[Keys]) -> None:
        """Changes settings from now on, as in `sim.set(integrator="ias15")`; all or none.

        None takes back a `step`, `accuracy`, `tolerance`, `max_energy_error` or `escape_radius`.
        Another integrator keeps the `step`, but not the `accuracy`, whose meaning differs.
        """
        self._native.set(flatten(settings, keys), blank_keys(settings, keys))
        self._epoch = self._native.epoch()

    def render(
        self,
        settings: Settings | None = None,
        *,
        size: tuple[int, int] = _pictures.SCREEN,
        **keys: Unpack[Keys],
    ) -> _pictures.Image:
        """A picture of the bodies as they are now, with trails if they are few; see `render`."""
        return _pictures.render(self, settings, size=size, **keys)

    def film(
        self,
        path: Path,
        settings: Settings | None = None,
        *,
        size: tuple[int, int] = _pictures.FULL_HD,
        duration: float | None = None,
        progress: bool | None = None,
        **keys: Unpack[Keys],
    ) -> dict[str, Any]:
        """Films a copy of the simulation from now to the time `end`; see `export`."""
        return _pictures.export(
            self, path, settings, size=size, duration=duration, progress=progress, **keys
        )

    def __repr__(self) -> str:
        return f"<Simulation of {self._counted()} at time {self.time:g}; units: {self._units}>"

    def __copy__(self) -> Self:
        restore, saved = self._native.__reduce__()
        return self._of(restore(*saved))

    def copy(self) -> Self:
        """An independent simulation, which goes on as this one would."""
        return self.__copy__()
