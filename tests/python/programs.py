"""The checkout, and the programs that were built from it."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILT = Path(os.environ.get("ORRERY_BIN", ROOT / "target/debug/orrery")).resolve().parent
PROGRAMS = ["orrery", "orrery-export", "orrery-view"]


def output_of(program, *arguments):
    return subprocess.check_output([BUILT / program, *arguments], text=True)
