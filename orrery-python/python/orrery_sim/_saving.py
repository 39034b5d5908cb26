"""A simulation in a file: whole in a .orrery file, and otherwise as a snapshot."""

import logging
import pathlib
from collections.abc import Sequence

from ._callbacks import Force, ForceAdapter
from ._native import Simulation as NativeSimulation
from ._origins import is_saved
from ._units import Units, UnitsLike

_EXTENSION = ".orrery"


def holds_simulation(path: pathlib.Path) -> bool:
    return path.suffix.lower() == _EXTENSION or is_saved(path)


def load(
    path: pathlib.Path, forces: Sequence[Force], units: "UnitsLike | None"
) -> NativeSimulation:
    adapters = [ForceAdapter(force, Units()) for force in forces]
    simulation = NativeSimulation(path.read_bytes(), adapters)
    own = Units(simulation.scene()["units"])
    if units is not None and Units(units) != own:
        raise ValueError(f"{path} states its units ({own}); leave out `units`")
    for adapter in adapters:
        adapter.units = own
    return simulation


def save(simulation: NativeSimulation, path: pathlib.Path, overwrite: bool) -> None:
    if path.suffix.lower() != _EXTENSION:
        try:
            simulation.snapshot().write(path, overwrite)
        except ValueError as error:
            raise ValueError(f"{error}. A {_EXTENSION} file holds any simulation") from None
        report_forces_left_out(simulation)
    elif path.exists() and not (overwrite or is_saved(path)):
        raise FileExistsError(f"{path} is no saved simulation; replace it with overwrite=True")
    else:
        simulation.save(path)


def report_forces_left_out(simulation: NativeSimulation) -> None:
    if names := ", ".join(simulation.force_names()):
        logging.getLogger("orrery_sim").warning(
            "note: a snapshot has no place for the forces written in Python (%s); "
            "add them again to go on from it",
            names,
        )
