"""Who does a case: the Rust library, the Python package, the command line and the peers."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from cases import Case
from job import Job
from timing import Command, Side, Worker

HERE = Path(__file__).parent
INTERFACES = RUST, PYTHON, COMMAND = "Rust", "Python", "command"
ONLY_IN_RUST = ["some-forces", "neighbours", "deposit", "commits"]


def sets(job: Job) -> list[str]:
    return [f"--set={key}={json.dumps(value)}" for key, value in job.settings.items()]


def run(job: Job, *more: str) -> list[str]:
    return ["orrery", "run", job.source, f"--out={job.out}", "--force", *sets(job), *more]


def export(job: Job) -> list[str]:
    options = [f"--duration={seconds}" for seconds in job.numbers]
    options += [
        "--size={}x{}".format(*job.pixels),
        *(["--bits=16"] if job.variant == "deep" else []),
    ]
    return ["orrery-export", job.source, f"--out={job.out}", *sets(job), *options]


def start(job: Job) -> list[str]:
    return {
        "version": ["orrery", "--version"],
        "info": ["orrery", "info", job.source],
        "run": run(replace(job, source="figure-eight"), "--set=time.end=1", "--set=output.every=1"),
        "picture": export(replace(job, out=f"{job.out}.png", pixels=(320, 180))),
    }[job.variant]


COMMANDS: dict[str, Callable[[Job], list[str]]] = {
    "start": start,
    "forces": lambda job: ["orrery", "forces", job.source, *sets(job)],
    "integrate": run,
    "model": lambda job: run(job, "--set=time.end=0"),
    "measure": lambda job: ["orrery", "info", job.source, "--measure"],
    "plot": lambda job: ["orrery", "plot", job.source, f"--out={job.out}"],
    "read": lambda job: ["orrery", "info", job.source],
    "write": lambda job: ["orrery", "convert", job.source, job.out, "--force"],
    "density": export,
    "export": export,
}


def sides_of(case: Case, programs: Path) -> dict[str, Callable[[], Side]]:
    """What starts each side that can do the `case`. `programs` is Cargo's folder of a profile."""
    # With no PATH, a film is left to the built-in encoder.
    env = {**os.environ, **({} if case.variant == "ffmpeg" else {"PATH": ""})}

    def python(*words: str | Path) -> list[str]:
        return [sys.executable, *map(str, words)]

    def importing(module: str) -> Side:
        return Command(lambda job: python("-c", f"import {module}"), env)

    def command(job: Job) -> list[str]:
        program, *words = COMMANDS[job.task](job)
        return [str(programs / program), *words]

    if case.variant == "import":
        modules = {PYTHON: "orrery_sim"} | {peer: peer for peer in case.peers}
        return {name: partial(importing, module) for name, module in modules.items()}
    sides: dict[str, Callable[[], Side]] = {}
    if case.task != "start":
        sides[RUST] = partial(Worker, [str(programs / "examples/tasks")], env)
    if case.task not in ["start", *ONLY_IN_RUST]:
        sides[PYTHON] = partial(Worker, python(HERE / "tasks.py"), env)
    if case.task in COMMANDS:
        sides[COMMAND] = partial(Command, command, env)
    for peer in case.peers:
        sides[peer] = partial(Worker, python(HERE / "peer_tasks.py", peer), os.environ)
    return sides
