"""What the command line and the driver add to training: start-up, writing, and idle workers."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from critsweep.analysis import load
from critsweep.sweep import train

CRITSWEEP = Path(sys.executable).with_name("critsweep")
SWEEP_FILE = Path(__file__).parent.parent / "examples" / "sweep.yaml"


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


def writing(folder: Path) -> None:
    train(episodes=10, out=folder / "warm-up", quiet=True)
    big = ("preset=thesis", "grid.positions=8", "grid.velocities=6", "boxes.placement=none", "episodes=50000")
    began = time.perf_counter()
    results = train(*big, out=folder / "big", quiet=True)
    wall = time.perf_counter() - began
    share = 1 - results.runs.cpu_seconds.sum() / wall
    print(f"Checkpoints, tables and all else but training: {share:.1%} of a {wall:.0f} s run")


def workers_busy(folder: Path) -> None:
    wall = seconds(
        "run", SWEEP_FILE, "episodes=1500", "sweep.trials=12", "--workers=2", "--out", folder / "busy"
    )
    results = load(folder / "busy")
    busy = results.folder.progress().busy_share
    print(
        f"Two workers, {len(results.runs)} runs in {wall:.0f} s: busy {busy:.1%}; "
        f"training is {results.runs.cpu_seconds.sum() / (2 * wall):.1%} of both cores, start-up included"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for measure in (start_up, writing, workers_busy):
            measure(Path(folder))


if __name__ == "__main__":
    main()
