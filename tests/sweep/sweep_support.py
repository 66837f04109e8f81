"""What the sweep's tests share."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from critsweep.sweep.driver import drive
from critsweep.sweep.opening import Resumption
from critsweep.sweep.plan import make_plan
from critsweep.sweep.pool import Loss, Pool
from critsweep.sweep.reader import read
from critsweep.sweep.training import Trainer

TOY = f"{Path(__file__).with_name('toy.py')}:Toy"
SWEEP = {
    "experiment": TOY,
    "sweep": {
        "trials": 16,
        "seeds": 2,
        "holdout_seeds": 2,
        "parallel_trials": 3,
        "space": {"x": {"low": 0, "high": 1}, "size": {"low": 2, "high": 12}},
    },
}
COMMAND = [sys.executable, "-c", "from critsweep.sweep.cli import main; main()"]
TABLES = ("runs", "trials", "episodes", "rounds", "rungs", "trajectories")


class ShuffledPool(Pool):
    """Workers in this process that answer in a random order, and whose machines may vanish."""

    def __init__(self, workers=1, seed=0, loss_rate=0.0, cause="machine", largest=10**10):
        self.workers, self.loss_rate, self.cause, self.largest = workers, loss_rate, cause, largest
        self.random, self.trainers, self.orders, self.assignments = random.Random(seed), {}, [], []
        self.clock = 0.0

    @property
    def size(self):
        return self.workers

    def largest_run_bytes(self):
        return self.largest

    def reserve(self, run_id, memory_bytes):
        return len(self.trainers) < self.workers and bool(self.trainers.setdefault(run_id, Trainer()))

    def send(self, order):
        self.orders.append(order)
        self.assignments += [order.assignment] if order.assignment else []

    def wait(self, seconds):
        self.clock += 0.05
        order = self.orders.pop(self.random.randrange(len(self.orders)))
        if self.random.random() < self.loss_rate:
            return [Loss(order.run_id, self.cause, "gone")]
        return [self.trainers[order.run_id].carry_out(order)]

    def release(self, run_id):
        del self.trainers[run_id]

    def now(self):
        return self.clock


def sweep(out, *overrides, pool=None, command="run", base=SWEEP, **resumption):
    """Run the toy sweep in this process, and return its tables."""
    plan = make_plan(command, read([base, *overrides]))
    drive(plan, Path(out), lambda: pool or ShuffledPool(), Resumption(**resumption), quiet=True)
    return tables(out)


def tables(out):
    """Read by pandas alone, without the times, and with interleaved runs put in order."""
    frames = {name: pd.read_parquet(Path(out) / name) for name in TABLES}
    for name in set(TABLES) - {"runs", "trials"}:
        frames[name] = frames[name].sort_values("run_id", kind="stable", ignore_index=True)
    return {name: frame.drop(columns="cpu_seconds", errors="ignore") for name, frame in frames.items()}


def assert_same_tables(found, expected):
    assert len(expected["episodes"])
    for name in TABLES:
        pd.testing.assert_frame_equal(found[name], expected[name], check_exact=True, obj=name)


def write_sweep_file(folder):
    (file := folder / "sweep.yaml").write_text(json.dumps(SWEEP))
    return file


def start(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
