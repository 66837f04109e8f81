"""What a sweep adds to its episodes: start-up, memory, detection, writing, idle workers."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest import mock

from critsweep.analysis import load
from critsweep.core.episodes import run_episodes
from critsweep.sweep import train

CRITSWEEP = Path(sys.executable).with_name("critsweep")
SWEEP_FILE = Path(__file__).parent.parent / "examples" / "sweep.yaml"
LONG_RUNS = {
    "8-and-6, thesis": "preset=thesis grid.positions=8 grid.velocities=6 boxes.placement=none",
    "Default, with boxes": "boxes.placement=critical episodes=12000",
}


def seconds(*arguments: object, **environment: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [CRITSWEEP, *map(str, arguments)], env=os.environ | environment, check=True, capture_output=True
    )
    return time.perf_counter() - began


def start_up(folder: Path) -> None:
    print(f"--help: {min(seconds('--help') for _ in range(3)):.2f} s")
    cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    times = [seconds("train", "episodes=10", "--out", folder / f"first-{n}", **cache) for n in range(4)]
    print(f"First result of train: {times[0]:.1f} s ever, {min(times[1:]):.1f} s compiled before")
    one = ("episodes=10", "sweep.trials=1", "sweep.seeds=1", "sweep.holdout_seeds=0", "sweep.baseline=null")
    warm = min(seconds("run", SWEEP_FILE, *one, "--out", folder / f"sweep-{n}", **cache) for n in range(3))
    print(f"First result of run: {warm:.1f} s compiled before")


def outside_episodes(folder: Path) -> None:
    train(episodes=600, boxes={"placement": "critical"}, out=folder / "warm-up", quiet=True)
    for number, (name, settings) in enumerate(LONG_RUNS.items()):
        in_episodes = 0.0

        def timed(*arguments: Any) -> Any:
            nonlocal in_episodes
            began = time.perf_counter()
            episodes = run_episodes(*arguments)
            in_episodes += time.perf_counter() - began
            return episodes

        with mock.patch("critsweep.core.actor_critic.run_episodes", timed):
            began = time.perf_counter()
            train(*settings.split(), out=folder / f"long-{number}", quiet=True)
            wall = time.perf_counter() - began
        print(f"{name}: {1 - in_episodes / wall:.1%} of {wall:.0f} s is spent outside the episodes")


def peak_megabytes(*arguments: object) -> float:
    """Of the command's largest process."""
    child = subprocess.Popen(
        [CRITSWEEP, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), child.args)
    return usage.ru_maxrss * 1024 / 1e6


def peak_memory(folder: Path) -> None:
    one_run = "sweep.seeds=1", "sweep.holdout_seeds=0", "--workers=1"
    for number, (name, settings) in enumerate(LONG_RUNS.items()):
        alone = peak_megabytes("train", *settings.split(), "--out", folder / f"alone-{number}")
        swept = peak_megabytes("run", *settings.split(), *one_run, "--out", folder / f"swept-{number}")
        print(f"{name}: a peak of {alone:.0f} MB in train, and {swept:.0f} MB in a sweep's largest process")


def workers_busy(folder: Path) -> None:
    wall = seconds(
        "run", SWEEP_FILE, "episodes=4000", "sweep.trials=12", "--workers=2", "--out", folder / "busy"
    )
    results = load(folder / "busy")
    busy = results.folder.progress().busy_share
    print(
        f"Two workers, {len(results.runs)} runs in {wall:.0f} s: busy {busy:.1%}; "
        f"training is {results.runs.cpu_seconds.sum() / (2 * wall):.1%} of both cores, start-up included"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for measure in (start_up, peak_memory, outside_episodes, workers_busy):
            measure(Path(folder))


if __name__ == "__main__":
    main()
