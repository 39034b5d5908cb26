"""One piece of work, as every side of the suite is told of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# What is timed. An integration gives its energy error, and the rest whatever they made.
Work = Callable[[], object]


@dataclass(frozen=True)
class Job:
    """A case at one size. `tasks.rs` has the same fields."""

    task: str
    variant: str
    # The size, in bodies unless the case says otherwise.
    count: int
    # A file, or the name of a scene or a field.
    source: str
    # A file that may be written.
    out: str
    # Keys of a scene.
    settings: dict[str, Any]
    # What else the task needs: a length, some radii, a duration, or the peer's own setting.
    numbers: list[float]
    pixels: tuple[int, int]

    def stops(self) -> list[float]:
        """The times at which an integration's energy is taken."""
        end = self.settings["time.end"]
        count = round(end / self.settings["output.diagnostics"])
        return [end * stop / count for stop in range(1, count + 1)]


class EnergyError(float):
    """The root mean square of the relative change of the energy."""

    @classmethod
    def of(cls, first: float, later: list[float]) -> "EnergyError":
        squares = sum((energy / first - 1) ** 2 for energy in later) if first else 0
        return cls((squares / len(later)) ** 0.5)
