"""The package among threads, signals and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import orrery_sim as orrery
import pytest
from numpy.testing import assert_array_equal


def interrupted(call):
    """Sends Ctrl-C from another thread, which can run only if the `call` releases the GIL."""
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    # A job in the background of a shell starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()
    timer.join()


@pytest.mark.parametrize(
    ("count", "has_force"), [(5, False), (5, True), (255, False), (256, False)]
)
def test_ctrl_c_leaves_a_simulation_that_goes_on_to_the_bit(count, has_force):
    sim = orrery.Simulation.from_scene("plummer", count=count, step=1 / 64, max_energy_error=np.inf)
    if has_force:
        sim.add_force(lambda state: time.sleep(1e-3) or -state.positions)
    twin = sim.copy()
    interrupted(lambda: sim.advance_to(1e9))
    end = sim.time + 0.3
    sim.advance_to(end)
    twin.advance_to(end)
    assert_array_equal(sim.positions, twin.positions)


def test_ctrl_c_stops_a_sum_a_run_and_a_film(tmp_path):
    positions = np.random.default_rng(1).normal(size=(2_000_000, 3))
    interrupted(lambda: orrery.accelerations(positions, 1))
    keys = {"end": 1e9, "max_energy_error": np.inf}
    interrupted(lambda: orrery.run("figure-eight", tmp_path / "run", **keys))
    assert (tmp_path / "run/checkpoint.bin").exists()
    interrupted(
        lambda: orrery.export("figure-eight", tmp_path / "film.gif", duration=600, size=(64, 64))
    )
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_ctrl_c_stops_the_first_sum_of_a_simulation():
    positions = np.random.default_rng(1).normal(size=(2_000_000, 3))
    interrupted(lambda: orrery.Simulation(positions, positions, 1, softening=0))


def test_a_second_ctrl_c_breaks_off_a_sum_and_leaves_the_bodies():
    positions = np.random.default_rng(1).normal(size=(1_000_000, 3))
    sim = orrery.Simulation()
    sim.add(orrery.Snapshot(positions, positions, 1, softening=0))
    has_ended = threading.Event()

    def press():
        while not has_ended.wait(0.3):
            os.kill(os.getpid(), signal.SIGINT)

    def hear(*_):
        # One that arrives just after the call must not end the tests.
        if not has_ended.is_set():
            presses.append(1)
            raise KeyboardInterrupt

    presses, presser = [], threading.Thread(target=press)
    earlier = signal.signal(signal.SIGINT, hear)
    presser.start()
    try:
        sim.step()
    except KeyboardInterrupt:
        has_ended.set()
    presser.join()
    signal.signal(signal.SIGINT, earlier)
    assert len(presses) >= 2 and sim.time == 0
    assert_array_equal(sim.positions, positions)


@pytest.mark.parametrize("progress", [True, None])
def test_a_long_call_shows_a_bar_where_it_is_wanted(capsys, progress):
    sim = orrery.Simulation.from_scene("plummer", count=20)
    sim.step(6, callback=lambda state: time.sleep(0.25), progress=progress)
    assert ("advancing" in capsys.readouterr().err) == bool(progress)


def work(sim, folder):
    sim.advance_to(0.1)
    pulls = orrery.accelerations(sim.positions, sim.masses, method="fmm")
    steps = orrery.run("plummer", folder, count=300, end=0.1)["steps"]
    with pytest.raises(ValueError, match="look.glow"):
        sim.render(look={"glow": "much"})
    return sim.positions, pulls, steps, np.asarray(sim.render(size=(64, 36)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_what_their_parent_does_after_it_has_worked(method, tmp_path):
    sim = orrery.Simulation.from_scene("plummer", count=3000)
    expected = work(sim.copy(), tmp_path / "parent")
    with multiprocessing.get_context(method).Pool(1) as pool:
        found = pool.apply_async(work, [sim, tmp_path / "child"]).get(timeout=300)
    for theirs, ours in zip(found, expected, strict=True):
        assert_array_equal(theirs, ours)


@pytest.mark.skipif(sys.platform != "linux", reason="it is about Mesa")
def test_a_card_is_found_in_silence_where_there_is_no_desktop(monkeypatch):
    for name in ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY", "DISPLAY"]:
        monkeypatch.delenv(name, raising=False)
    code = (
        "import numpy, orrery_sim; "
        "orrery_sim.accelerations(numpy.eye(3), 1, softening=0.1, tolerance=1e-2, device='gpu')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "XDG_RUNTIME_DIR" not in done.stderr
