"""The suite of benchmarks still runs, at its smallest sizes, and its record is still reported."""

import json
import os
import subprocess
import sys
from pathlib import Path

BENCHES = Path(__file__).parents[2] / "benches"
PROGRAMS = Path(os.environ.get("ORRERY_BIN", "target/debug/orrery")).resolve().parent
# A case of each kind of task that needs no picture, and one that does.
CASES = "version|f32|ias15, stars|step, wis|uniform|shells|read NEMO|write GADGET|EXR"


def script(name, *arguments):
    command = [sys.executable, BENCHES / name, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_suite_times_each_interface_and_reports(tmp_path):
    record = tmp_path / "record.jsonl"
    options = [f"--only={CASES}", "--sides=Rust|Python|command", "--scale=0", "--turns=1"]
    script("suite.py", PROGRAMS, record, *options)
    rows = [json.loads(line) for line in record.read_text().splitlines()]
    assert len({row["case"] for row in rows}) == len(CASES.split("|"))
    assert all(row["cpu"] > 0 and row["wall"] > 0 for row in rows)

    # Both did the same integration.
    errors = {row["side"]: row["error"] for row in rows if "ias15" in row["case"]}
    assert errors.keys() == {"Rust", "Python", "command"}
    assert errors["Rust"] == errors["Python"] < 1e-14

    assert "files/read NEMO" in script("report.py", record, f"--charts={tmp_path}")
    assert (tmp_path / "interfaces.svg").stat().st_size > 10_000
