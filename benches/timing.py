"""Times and peak memory, taken from outside the process that does the work. It needs Linux.

A worker reads lines. A job in JSON has it prepare that job, and a number has it do the work that
many times. It answers each line with one of its own: the work's energy error, or `null`.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from job import EnergyError, Job, Work

T = TypeVar("T")
# Short work is repeated for this many seconds at a turn, to hide the cost of asking for it.
BATCH_SECONDS = 0.02
# A side that has worked for this long takes no more turns.
ENOUGH_SECONDS = 2
THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ["RAYON", "LP", "OMP", "NUMBA", "OPENBLAS"]]


class Cost(NamedTuple):
    """Seconds on the clock and on the processor, and the bytes by which memory rose."""

    wall: float
    cpu: float
    peak: int
    error: float | None = None


class Failure(Exception):
    """A side did not do its work. The text is what it printed."""


class Side(Protocol):
    def prepare(self, job: Job) -> None: ...
    def run(self, times: int) -> Cost: ...
    def close(self) -> None: ...


def limit_threads(threads: int) -> None:
    """It holds for the libraries that are loaded later, and for every child."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))


def best_of(repeat: int, work: Callable[[], T]) -> tuple[T, float]:
    """What `work` gives, and its least time on the clock, in this process."""
    seconds = math.inf
    for _ in range(repeat):
        began = time.perf_counter()
        result = work()
        seconds = min(seconds, time.perf_counter() - began)
    return result, seconds


def take_turns(sides: Mapping[str, Side], turns: int) -> dict[str, Cost]:
    """The least time and the most memory of each. Turns put a change of pace on all alike."""
    costs: dict[str, list[Cost]] = {name: [] for name in sides}
    for _ in range(turns):
        for name, side in sides.items():
            # A virtual machine is slow to map pages that have lain idle. The second run gets
            # those that the first has just freed.
            for _ in range(2):
                taken = costs[name]
                if sum(cost.cpu for cost in taken) < ENOUGH_SECONDS:
                    taken.append(side.run(math.ceil(BATCH_SECONDS / taken[-1].cpu) if taken else 1))
    return {
        name: Cost(
            min(cost.wall for cost in each),
            min(cost.cpu for cost in each),
            max(cost.peak for cost in each),
            each[-1].error,
        )
        for name, each in costs.items()
    }


class Command:
    """A program that is timed whole, from its start to its exit."""

    def __init__(self, words: Callable[[Job], Sequence[str]], env: Mapping[str, str]) -> None:
        self._words, self._env = words, env

    def prepare(self, job: Job) -> None:
        self._command = self._words(job)

    def run(self, times: int) -> Cost:
        """It runs once, as it takes long enough."""
        with tempfile.TemporaryFile("w+") as log:
            began = time.perf_counter()
            child = subprocess.Popen(self._command, stdout=log, stderr=log, env=self._env)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - began
            if child.returncode:
                log.seek(0)
                raise Failure(log.read())
        return Cost(wall, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)

    def close(self) -> None:
        pass


class Worker:
    """A process of which only the work is timed, and not its start or its preparations."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115 (`close` closes it)
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._log, text=True, env=env
        )
        self._proc = Path(f"/proc/{self._child.pid}")

    def prepare(self, job: Job) -> None:
        self._ask(vars(job))
        # This brings the peak down to what is in use.
        (self._proc / "clear_refs").write_text("5")
        self._before = self._peak()

    def run(self, times: int) -> Cost:
        cpu, began = self._cpu(), time.perf_counter()
        error = self._ask(times)
        wall, cpu = time.perf_counter() - began, self._cpu() - cpu
        return Cost(wall / times, max(cpu, 1e-6) / times, self._peak() - self._before, error)

    def close(self) -> None:
        self._child.communicate()
        self._log.close()

    def _ask(self, line: object) -> float | None:
        assert self._child.stdin and self._child.stdout
        print(json.dumps(line), file=self._child.stdin, flush=True)
        if not (answer := self._child.stdout.readline()):
            self._log.seek(0)
            raise Failure(self._log.read())
        error: float | None = json.loads(answer)
        return error

    def _cpu(self) -> float:
        """Its threads' seconds, and those of the children that it has waited for."""
        ticks = (self._proc / "stat").read_text().rpartition(")")[2].split()[13:15]
        # The clock that `clock_getcpuclockid` would name, which Python does not offer.
        own = time.clock_gettime(~self._child.pid << 3 | 2)
        return own + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def _peak(self) -> int:
        return 1024 * int((self._proc / "status").read_text().partition("VmHWM:")[2].split()[0])


def serve(prepare: Callable[[Job], Work]) -> None:
    """Makes this process a worker. Whatever else it prints goes to standard error."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    work: Work = object
    for line in map(json.loads, sys.stdin):
        errors = []
        if isinstance(line, int):
            errors = [_error_of(work()) for _ in range(line)]
        else:
            work = prepare(Job(**line))
        print(json.dumps(errors[-1] if errors else None), file=answers, flush=True)


def _error_of(result: object) -> float | None:
    return result if isinstance(result, EnergyError) else None
