"""Real drivers and workers, and what can happen to them."""

import os
import random
import signal
import time
from contextlib import suppress

import psutil
import pytest
from sweep_support import SWEEP, TOY, assert_same_tables, start, sweep, tables, wait_until, write_sweep_file

from critsweep.analysis.checkpoint import read_position
from critsweep.analysis.folder import Folder
from critsweep.envs.errors import BadInputError
from critsweep.sweep import memory, run, train
from critsweep.sweep.local_pool import LocalPool

ENDLESS = ("pause=0.01", "episodes=1000000")


def running(out):
    progress = Folder(out).progress()
    return [each for each in progress.running if each.episodes_done] if progress else []


def all_gone(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(is_gone, processes))


@pytest.fixture
def launch(tmp_path):
    """Start the toy sweep on two workers, and leave no driver behind."""
    drivers = []

    def start_sweep(*arguments):
        drivers.append(
            start("run", write_sweep_file(tmp_path), *arguments, "--workers=2", "--out", tmp_path / "out")
        )
        return drivers[-1]

    yield start_sweep
    for driver in drivers:
        driver.kill()
        driver.communicate()


@pytest.mark.parametrize(
    ("number", "backend"),
    [
        (signal.SIGINT, "local"),
        (signal.SIGTERM, "local"),
        pytest.param(signal.SIGINT, "ray", marks=pytest.mark.slow),
    ],
)
def test_a_signal_saves_every_run_and_exits_with_130(tmp_path, launch, number, backend):
    driver, folder = launch(*ENDLESS, f"--backend={backend}"), Folder(tmp_path / "out")
    wait_until(lambda: len(running(folder.path)) == 2)
    seen = running(folder.path)
    assert folder.is_driven()
    os.killpg(driver.pid, number)  # As a terminal does.
    assert "Traceback" not in driver.communicate()[1]
    assert driver.returncode == 130
    assert not folder.is_driven()
    for each in seen:
        assert read_position(folder.network_file(each.run_id)).episodes >= each.episodes_done


@pytest.mark.parametrize("backend", ["local", pytest.param("ray", marks=pytest.mark.slow)])
def test_a_second_driver_is_refused_and_no_worker_outlives_the_first(tmp_path, launch, backend):
    driver = launch(*ENDLESS, f"--backend={backend}")
    wait_until(lambda: len(running(tmp_path / "out")) == 2)
    with pytest.raises(BadInputError, match="Another critsweep is writing"):
        sweep(tmp_path / "out", *ENDLESS)
    workers = psutil.Process(driver.pid).children(recursive=True)
    assert len(workers) >= 2
    driver.kill()
    wait_until(lambda: all_gone(workers))
    assert not Folder(tmp_path / "out").is_driven()


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.slow)])
def test_random_kills_leave_the_tables_of_an_undisturbed_sweep(tmp_path, launch, kills):
    arguments = ["sweep.early_stopping=true", "fault.kind=diverge", "fault.above=0.8", "sweep.retries=0"]
    arguments += [
        f"sweep.trials={3 * kills + 10}",
        "episodes=32",
        "pause=0.01",
        "sweep.checkpoint_seconds=0.05",
    ]
    draws, folder = random.Random(kills), Folder(tmp_path / "out")
    driver = launch(*arguments)
    for number, victim in enumerate(draws.sample(["driver", "worker"] * (kills // 2), kills)):
        # Paced by the sweep, so that the kills are spread over it on a machine of any speed.
        wait_until(lambda goal=3 * number: (now := folder.progress()) and now.trials_done >= goal)
        time.sleep(draws.uniform(0, 0.6))
        assert driver.poll() is None
        if victim == "worker":
            draws.choice(wait_until(psutil.Process(driver.pid).children)).kill()
        else:
            driver.kill()
            driver.communicate()
            driver = launch(*arguments)
    assert driver.wait() == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "sleep", lambda _: None)
        assert_same_tables(tables(folder.path), sweep(tmp_path / "undisturbed", *arguments))


def test_a_worker_that_dies_fails_only_its_own_run(tmp_path):
    overrides = ("sweep.space.x=[0.2, 0.8]", "size=3", "sweep.seeds=1", "sweep.retries=1", "fault.kind=exit")
    runs = run(SWEEP, *overrides, out=tmp_path, workers=1, quiet=True).runs.query("role == 'search'")
    assert dict(zip(runs.x, runs.status, strict=True)) == {0.2: "complete", 0.8: "failed"}
    assert runs.error.dropna().item() == "The worker exited with status 3"


@pytest.fixture(params=["version 1", "version 2"])
def container(request, tmp_path, monkeypatch):
    """Limits of 2.3 GB and 0.5 cores, set on the control group above ours."""
    files = {
        "version 1": {
            "own": "4:memory:/job/step\n3:cpu,cpuacct:/job/step",
            "memory/job/memory.limit_in_bytes": "2300000000",
            "cpu/job/cpu.cfs_quota_us": "50000",
            "cpu/job/cpu.cfs_period_us": "100000",
            "cpu/job/step/cpu.cfs_quota_us": "-1",
            "cpu/job/step/cpu.cfs_period_us": "1000",
        },
        "version 2": {
            "own": "0::/job/step",
            "job/memory.max": "2300000000",
            "job/step/memory.max": "max",
            "job/cpu.max": "50000 100000",
        },
    }
    for name, text in files[request.param].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)


def test_concurrency_follows_a_containers_limits(tmp_path, container):
    assert memory.usable_cores() == 1
    pool = LocalPool(8, tmp_path)
    try:
        assert [pool.reserve(name, 900 * 10**6) for name in "abc"] == [True, True, False]
        pool.release("a")
        assert pool.reserve("c", 900 * 10**6)
    finally:
        pool.close()


def test_train_refuses_what_cannot_fit_and_names_the_size(tmp_path, container):
    with pytest.raises(BadInputError, match=r"needs 8\.3 GB of memory, and at most 2\.0 GB"):
        train(experiment=TOY, size=10**9, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
