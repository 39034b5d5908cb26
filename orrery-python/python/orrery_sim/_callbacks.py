"""Forces and per-step callbacks that are written in Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._types import Array, Values
from ._units import ACCELERATION, Units, vectors


class State(NamedTuple):
    """The bodies, as a force or a callback sees them. The arrays are read-only, and can be kept."""

    time: float
    positions: Array
    velocities: Array
    masses: Array
    ids: NDArray[np.uint64]


Force = Callable[[State], Values]
Callback = Callable[[State], object]


def _state(time: float, *arrays: Any) -> State:
    for array in arrays:
        array.setflags(write=False)
    return State(time, *arrays)


@dataclass
class ForceAdapter:
    """A `Force` as the compiled half calls it. It can be pickled if the function can."""

    function: Force
    units: Units

    def __call__(self, time: float, *arrays: Any) -> Array:
        accelerations = self.function(_state(time, *arrays))
        if accelerations is None:
            raise TypeError("the force returned nothing; return accelerations of the shape (N, 3)")
        return vectors("the force", accelerations, self.units, ACCELERATION)


def adapt(callback: Callback) -> Callable[..., bool]:
    def asks_to_stop(time: float, *arrays: Any) -> bool:
        answer = callback(_state(time, *arrays))
        # What `file.write` and the like return is no request.
        return answer is True or answer is np.True_

    return asks_to_stop
