"""What is given as a file, a scene or some bodies."""

import os
import pathlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._bodies import Bodies
from ._types import Path
from ._units import plain

if TYPE_CHECKING:
    from ._snapshot import Snapshot

_SIGNATURE = b"ORRERYPY"
_ADVICE = "`read` makes a `Snapshot` of a file, and `Snapshot(...)` one of arrays"


def is_saved(path: Path) -> bool:
    """Whether the file is a whole simulation, as `Simulation.save` writes it."""
    if not os.path.isfile(path):
        return False
    with pathlib.Path(path).open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def path_of(given: Any) -> Path:
    """A name or a path for the libraries, which do not know saved simulations."""
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"`{type(given).__name__}` is not taken here; {_ADVICE}")
    if is_saved(given):
        raise ValueError(f"{given} is a saved simulation; open it with `Simulation.load`")
    return given


def scene_of(given: Any) -> Any:
    """A scene's dict, or its name or path."""
    return plain(given if isinstance(given, Mapping) else path_of(given))


def snapshot_of(given: object) -> "Snapshot":
    if not isinstance(given, Bodies):
        raise TypeError(f"`{type(given).__name__}` is no `Snapshot` or `Simulation`; {_ADVICE}")
    return given.snapshot()
