"""Time Orrery's reading and writing beside pynbody, h5py and numpy.loadtxt, on the same files.

Files are read from the page cache. Orrery checks its checksums as it reads, and as it writes it
computes them and waits for the disk, so h5py is timed both with and without that wait.
"""

import argparse
import gc
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pynbody

# Mass, position, velocity, softening, id, species and group.
BYTES_EACH = 75
WARM_BYTES = 2 << 30
Samples = dict[str, list[float]]


def write_seed(path: Path, halo: int, stars: int) -> None:
    """Halo and stars, in the layout of a script's initial conditions."""
    random = np.random.default_rng(1)
    counts = [0, halo, 0, 0, stars, 0]
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs["NumPart_ThisFile"] = counts
        units = {"Length_in_cm": 3.0857e21, "Mass_in_g": 1.989e43, "Velocity_in_cm_per_s": 1e5}
        file["Header"].attrs.update({f"Unit{name}": size for name, size in units.items()})
        for kind in np.flatnonzero(counts):
            group, rows = file.create_group(f"PartType{kind}"), counts[kind]
            group["Coordinates"] = random.random((rows, 3)) - 0.5
            group["Velocities"] = random.random((rows, 3)) - 0.5
            group["Masses"] = random.random(rows)


def warm_memory() -> None:
    """Touch and free some memory. A virtual machine maps idle pages several times slower."""
    gc.collect()
    np.ones(WARM_BYTES, np.uint8)


def run_orrery(timer: str, source: Path, target: Path) -> list[float]:
    """The seconds to read and to write, and the peak memory."""
    target.unlink(missing_ok=True)
    warm_memory()
    printed = subprocess.run([timer, source, target], check=True, capture_output=True).stdout
    return [float(word) for word in printed.split()]


def seconds(work: Callable[[], object]) -> float:
    warm_memory()
    began = time.perf_counter()
    _kept = work()
    return time.perf_counter() - began


def read_with_pynbody(path: Path) -> object:
    snapshot = pynbody.load(str(path))
    return [snapshot[name] for name in ["pos", "vel", "mass", "iord"]]


def arrays_in(path: Path) -> dict[str, Any]:
    with h5py.File(path) as file:
        return {data.name: data[:] for group in file.values() for data in group.values()}


def write_with_h5py(path: Path, arrays: dict[str, Any]) -> None:
    with h5py.File(path, "w") as file:
        file.update(arrays)


def wait_for_disk(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file)


def time_hdf5(timer: str, folder: Path, count: int, repeat: int) -> Samples:
    seed, snapshot, copy = (folder / f"{name}.hdf5" for name in ["seed", "snapshot", "copy"])
    write_seed(seed, halo=count - count // 4, stars=count // 4)
    run_orrery(timer, seed, snapshot)
    seed.unlink()
    arrays = arrays_in(snapshot)
    rows = []
    for _ in range(repeat):
        reading, writing, peak = run_orrery(timer, snapshot, copy)
        copy.unlink()
        cached = seconds(partial(write_with_h5py, copy, arrays))
        synced = cached + seconds(partial(wait_for_disk, copy))
        theirs = seconds(partial(read_with_pynbody, snapshot))
        rows.append([reading, theirs, writing, synced, cached, peak / (count * BYTES_EACH)])
    labels = [
        "HDF5 read by Orrery, s",
        "HDF5 read by pynbody, s",
        "HDF5 written by Orrery, s",
        "HDF5 written by h5py, s",
        "HDF5 written by h5py to the cache alone, s",
        "HDF5 peak memory over the bodies' own",
    ]
    return {label: [row[k] for row in rows] for k, label in enumerate(labels)}


def time_csv(timer: str, folder: Path, count: int, repeat: int) -> Samples:
    seed, table, copy = (folder / name for name in ["seed.hdf5", "table.csv", "copy.hdf5"])
    # Stars need no column of species, and loadtxt reads only numbers.
    write_seed(seed, halo=0, stars=count)
    run_orrery(timer, seed, table)
    load = partial(np.loadtxt, table, delimiter=",", skiprows=1)
    rows = [[*run_orrery(timer, table, copy), seconds(load)] for _ in range(repeat)]
    return {
        "CSV read by Orrery, s": [row[0] for row in rows],
        "CSV read by numpy.loadtxt, s": [row[3] for row in rows],
        "CSV peak memory over the bodies' own": [row[2] / (count * BYTES_EACH) for row in rows],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timer", help="the program built from files.rs")
    parser.add_argument("--bodies", type=int, default=10_000_000, help="in the HDF5 file")
    parser.add_argument("--rows", type=int, default=1_000_000, help="in the CSV file")
    parser.add_argument("--repeat", type=int, default=5)
    arguments = parser.parse_args()
    for measure, count in [(time_hdf5, arguments.bodies), (time_csv, arguments.rows)]:
        with tempfile.TemporaryDirectory() as folder:
            samples = (
                measure(arguments.timer, Path(folder), count, arguments.repeat) if count else {}
            )
        for label, values in samples.items():
            median = statistics.median(values)
            print(f"{label:44}{median:7.3f}  ({min(values):.3f} to {max(values):.3f})")


if __name__ == "__main__":
    main()
