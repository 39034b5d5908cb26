"""The Makefile and its scripts, on make-believe systems."""

import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
from programs import BUILT, PROGRAMS, ROOT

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


def test_one_build_installs_the_three_programs(tmp_path):
    for folder, programs in [
        (tmp_path / "scripts", {"system-packages": "", "cargo": 'echo "$1"'}),
        (tmp_path / "target/release", dict.fromkeys(PROGRAMS, "")),
    ]:
        folder.mkdir(parents=True)
        install(folder, programs)
    output = subprocess.check_output(
        ["make", "--silent", "--file", ROOT / "Makefile", "install"],
        cwd=tmp_path,
        env={"PATH": f"{tmp_path}/scripts:{os.environ['PATH']}", "HOME": f"{tmp_path}/my home"},
        text=True,
    )
    assert output.split() == ["build"]
    assert sorted(path.name for path in tmp_path.glob("my home/.cargo/bin/*")) == PROGRAMS


def test_the_archive_is_laid_out_as_the_manual_says(tmp_path):
    for name in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "adr"]:
        (tmp_path / name).touch()
    notices = subprocess.check_output([sys.executable, ROOT / "scripts/notices"], cwd=ROOT)
    assert all(name in notices for name in [b"The HDF Group", b"Bitstream", b"Cisco", b"Gailly"])
    (tmp_path / "LICENSE-THIRD-PARTY").write_bytes(notices)
    # Small stand-ins are quicker to pack than the programs.
    (tmp_path / "bin").mkdir()
    stand_ins = {name: f'exec "{BUILT / name}" "$@"' for name in PROGRAMS}
    install(tmp_path / "bin", stand_ins | {"strip": 'cp "$3" "$2"'})
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    command = [ROOT / "scripts/archive", "bin", "dist"]
    subprocess.run(command, cwd=tmp_path, env={"PATH": path}, check=True)

    [archive] = tmp_path.glob("dist/orrery-*.tar.gz")
    with tarfile.open(archive) as members:
        names = {
            member.name.partition("/")[2] for member in members if member.isdir() or member.size
        }
    manual = (ROOT / "docs/install.md").read_text()
    promised = set(re.findall(r"`(bin|share/[^`]*?)/?`", manual))
    assert len(promised) > 4 and promised <= names
