"""The Makefile and its package script, on make-believe systems."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
APT = {"apt-get": 'echo "apt-get $*"', "id": "echo 0"}
NO_HDF5 = {"cc": "", "c++": "", "pkg-config": "exit 1", "h5cc": ""}
NVIDIA = {"ldconfig": "echo libEGL.so.1 libEGL_nvidia.so.0"}
OLD_PYTHON = {"python3": '[ "$1" = -V ] && echo Python 3.9.2'}
NO_CLIPPY = {"cargo": '[ "$1" = fmt ]'}


def install(folder, programs):
    """Makes `folder` a PATH with nothing but `programs`, which are lines of shell."""
    for name in ["env", "grep"]:
        (folder / name).symlink_to(shutil.which(name))
    for name, line in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("job", "programs", "status", "words"),
    [
        ("build", NO_HDF5 | APT, 0, "--no-install-recommends libhdf5-dev"),
        ("build", NO_HDF5, 0, ""),
        ("draw", NVIDIA | APT, 0, ""),
        ("draw", {"ldconfig": ""} | APT, 0, "--no-install-recommends libegl1"),
        ("draw", {"ldconfig": "exit 1"}, 0, "If drawing fails, install EGL"),
        ("mpi", {"ldconfig": ""} | APT, 0, "libopenmpi-dev openmpi-bin libclang-dev"),
        ("mpi", {"mpicc": "", "mpirun": "", "ldconfig": "echo libclang-14.so.1"} | APT, 0, ""),
        ("window", {"ldconfig": "echo libGL.so.1"} | APT, 0, "recommends libx11-xcb1 libxcursor1"),
        ("display", {"Xvfb": ""} | APT, 0, "--no-install-recommends xdotool"),
        ("python", OLD_PYTHON | APT, 1, "3.11 or later, but python3 is Python 3.9.2"),
        ("lint", {"cargo": ""}, 0, ""),
        ("lint", NO_CLIPPY | {"rustup": 'echo "$*"'}, 0, "rustup: clippy\ncomponent add clippy"),
        ("lint", NO_CLIPPY, 1, "need clippy"),
    ],
)
def test_what_is_lacking_is_installed_or_named(tmp_path, job, programs, status, words):
    install(tmp_path, programs)
    result = subprocess.run(
        [ROOT / "scripts/system-packages", job],
        env={"PATH": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
        text=True,
    )
    assert result.returncode == status, result.stdout
    assert words in result.stdout if words else result.stdout == ""


@pytest.mark.parametrize("target", ["", "other target"])
def test_paths_may_hold_spaces(tmp_path, target):
    checkout = tmp_path / "my checkout"
    release = checkout / (target or "target") / "release"
    for folder, programs in [
        (checkout / "scripts", {"system-packages": "", "cargo": ""}),
        (release, {"orrery": "", "orrery-export": "echo exported"}),
    ]:
        folder.mkdir(parents=True)
        install(folder, programs)
    output = subprocess.check_output(
        [shutil.which("make"), "--silent", "--file", ROOT / "Makefile", "demo"],
        cwd=checkout,
        env={"PATH": str(checkout / "scripts"), "CARGO_TARGET_DIR": target},
        text=True,
    )
    assert output.split() == ["exported"] * 2
