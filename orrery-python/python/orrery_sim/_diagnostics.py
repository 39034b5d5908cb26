"""The energies, the momenta and the measured errors."""

from typing import NamedTuple

from ._types import Array


class Diagnostics(NamedTuple):
    """A simulation's books at one time; `docs/gravity.md` defines them."""

    time: float
    steps: int
    kinetic_energy: float
    potential_energy: float
    total_energy: float
    energy_error: float
    work: float
    lost_energy: float
    momentum: Array
    angular_momentum: Array
    virial_ratio: float
    force_error_median: float
    force_error_p99: float
