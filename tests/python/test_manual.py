"""The wheel, and all that is written about it: the manual, the docstrings, the stub, the notebooks."""

import doctest
import importlib
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import orrery_sim as orrery
import pytest
from nbclient import NotebookClient

DOCS = Path(__file__).parents[2] / "docs"
REAL_FILES = os.environ.get("ORRERY_SNAPSHOTS")
THEIRS = REAL_FILES and str(Path(REAL_FILES, "galaxy_littleendian.dat").resolve())
# For each notebook: small sizes, and what must hold at its end.
NOTEBOOKS = {
    "collision": (
        "count = 1200",
        "remnant.rotational_support() < 0.5 < before.rotational_support()",
    ),
    "outer-planets": ("", "abs(g5 - 4.26) < 0.05 and abs(g6 - 28.25) < 0.1"),
    "snapshot": (
        f"path, duration, stand_in_count = {THEIRS!r}, '5 Myr', 3000",
        "len(orrery.read('continued.hdf5')) == len(snapshot) and sim.time > snapshot.time",
    ),
}


def test_the_manual_runs_outside_the_checkout(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    assert len(blocks) > 5
    subprocess.run([sys.executable, "-I", "-c", "\n".join(blocks)], cwd=tmp_path, check=True)


def test_the_files_and_the_names_that_the_architecture_gives_are_there():
    lines = (DOCS / "architecture.md").read_text().splitlines()
    for line in lines:
        quoted = re.findall(r"`([^`]+)`", line)
        paths = [DOCS.parent / it for it in quoted if re.fullmatch(r"[\w/-]+/\w+\.\w+", it)]
        text = "".join(path.read_text() for path in paths)
        if line.startswith("| ") and line.count(" | ") == 1 and paths:
            assert all(it in text for it in quoted if it.isidentifier()), line


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_wheel_loads_neither_hdf5_nor_gl(tmp_path):
    code = (
        "import orrery_sim as orrery; orrery.Simulation.from_scene('kozai').save('a.hdf5'); "
        "print(open('/proc/self/maps').read())"
    )
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], cwd=tmp_path, text=True)
    assert "_native.abi3.so" in loaded and not re.search("libhdf5|libE?GL", loaded)


def test_the_docstrings_are_there_and_true():
    for name in orrery.__all__:
        public = getattr(orrery, name)
        members = [it for key, it in vars(public).items() if not key.startswith("_")]
        assert all(inspect.getdoc(it) for it in [public, *members]), name
    names = [f"orrery_sim.{found.name}" for found in pkgutil.iter_modules(orrery.__path__)]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["orrery_sim", *names]]
    assert sum(it.attempted for it in results) > 5 and not any(it.failed for it in results)


def test_the_stub_describes_the_compiled_module(tmp_path):
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nignore_missing_imports = True\nfollow_imports = skip"
    )
    command = ["mypy.stubtest", "orrery_sim._native", "--mypy-config-file", "mypy.ini"]
    (tmp_path / "allowed").write_text("orrery_sim._native.__all__")
    subprocess.run(
        [sys.executable, "-m", *command, "--allowlist=allowed"], cwd=tmp_path, check=True
    )


@pytest.mark.parametrize("path", sorted(DOCS.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_the_notebook_runs(path, tmp_path):
    notebook, (sizes, claim) = nbformat.read(path, as_version=4), NOTEBOOKS[path.stem]
    [parameters] = [
        cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])
    ]
    parameters.source += f"\n{sizes}"
    notebook.cells.append(nbformat.v4.new_code_cell(f"assert {claim}"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    nbformat.write(notebook, tmp_path / path.name)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
