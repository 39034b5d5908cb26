"""Work that a forked process must leave to a fresh one.

A fork has none of its parent's threads. Drawing and writing a run count on some that nobody here
can start again: rayon's global pool, and the OpenGL driver's.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import ParamSpec, TypeVar, cast

from . import _native

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# The search path comes first, as it may be what finds this package.
_SERVER = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from orrery_sim._fork import serve; serve()"
)


def with_threads(
    function: Callable[Arguments, Result], *arguments: Arguments.args, **keys: Arguments.kwargs
) -> Result:
    """Calls a `function` of the compiled half, in a fresh process if this one has lost threads."""
    if not _native.has_lost_threads():
        return function(*arguments, **keys)
    request = pickle.dumps(sys.path) + pickle.dumps((function.__name__, arguments, keys))
    command = [sys.executable, "-P", "-c", _SERVER]
    answer = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout
    outcome, notices = pickle.loads(answer)
    for notice in notices:
        logging.getLogger("orrery_sim").warning("%s", notice)
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Result, outcome)


def serve() -> None:
    """Answers one request from standard input."""
    # A driver may print, which must not get into the answer.
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    notices = BufferingHandler(sys.maxsize)
    logging.getLogger("orrery_sim").addHandler(notices)
    try:
        name, arguments, keys = pickle.load(sys.stdin.buffer)
        outcome = getattr(_native, name)(*arguments, **keys)
    except Exception as error:  # noqa: BLE001 - The parent raises it.
        outcome = error
    with answer:
        pickle.dump((outcome, [record.getMessage() for record in notices.buffer]), answer)
