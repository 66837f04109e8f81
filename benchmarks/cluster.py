"""Can one driver keep a thousand workers busy?

The search, the scheduler and the writer are real, and so are the files. The workers are simulated: they
replay the rows of a real biped run. The clock runs while the driver computes or waits for the disk, and jumps
when it would wait for a worker. What Ray costs the driver is measured first, and charged for each report.
"""

import argparse
import heapq
import pickle
import random
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from critsweep.analysis.checkpoint import Position
from critsweep.core.experiment import Tables
from critsweep.sweep.driver import drive
from critsweep.sweep.opening import Resumption
from critsweep.sweep.plan import Plan, make_plan
from critsweep.sweep.pool import Assignment, Order, Pool, Report
from critsweep.sweep.ray_session import private_ray
from critsweep.sweep.reader import read
from critsweep.sweep.training import Trainer

SWEEP_FILE = Path(__file__).parent.parent / "examples" / "sweep.yaml"
EPISODES, RECORDED_EPISODES = 200_000, 4000
RUN_SECONDS = 300, 900


class Recording:
    """A short real run, repeated to full length."""

    def __init__(self, plan: Plan) -> None:
        whole = Assignment(
            plan.base.values | {"episodes": RECORDED_EPISODES}, RECORDED_EPISODES, None, False, False
        )
        self.last = Trainer().carry_out(Order("", float("inf"), assignment=whole))
        self._final = {"trajectories": self.last.tables["trajectories"]}
        self._random = np.random.default_rng(0)
        self._tables = {
            name: {column: self._lengthened(values) for column, values in rows.items()}
            for name, rows in self.last.tables.items()
            if name not in self._final
        }
        self._tables["episodes"]["episode"] = np.arange(EPISODES) + 1

    def _lengthened(self, values: np.ndarray) -> np.ndarray:
        values = np.concatenate([values] * (EPISODES // RECORDED_EPISODES))
        return values * self._random.uniform(1, 2, values.shape) if values.dtype.kind == "f" else values

    def between(self, start: int, stop: int) -> Tables:
        """No number comes twice, or the files would compress too well."""
        tables, scale = Tables(), self._random.uniform(1, 2)
        for name, rows in self._tables.items():
            count = len(rows["episode"])
            if (first := start * count // EPISODES) < (last := stop * count // EPISODES):
                pieces = {column: values[first:last] for column, values in rows.items()}
                tables[name] = {
                    column: piece * scale if piece.dtype.kind == "f" else piece.copy()
                    for column, piece in pieces.items()
                }
        return tables | self._final if stop == EPISODES else tables


def ray_seconds(report: Report, workers: int, rounds: int = 50) -> float:
    """The driver's CPU time to order such a report and receive it, while all other workers owe it one."""
    import ray

    packed = ray.put(pickle.dumps(report))
    actor = ray.remote(type("Replier", (), {"reply": lambda _, packed: pickle.loads(packed)})).remote()
    never = ray.remote(resources={"absent": 1})(lambda: None)
    owed = [never.remote() for _ in range(workers - 1)]
    ray.get(actor.reply.remote(packed))
    began = time.process_time()
    for _ in range(rounds):
        ray.get(ray.wait([*owed, actor.reply.remote(packed)])[0])
    return (time.process_time() - began) / rounds


def own_seconds() -> float:
    """Wall time, less that for which other programs kept this thread from a core."""
    return time.monotonic() - int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9


class TimeIsUpError(Exception):
    pass


@dataclass
class SimulatedRun:
    episodes_per_second: float
    position: Position


class SimulatedPool(Pool):
    def __init__(
        self,
        workers: int,
        seconds: float,
        recording: Recording,
        checkpoint: bytes,
        ray_costs: Sequence[float],
    ) -> None:
        self._workers, self._end, self._recording = workers, seconds, recording
        self._checkpoint, self._ray_costs = checkpoint, ray_costs
        self._runs: dict[str, SimulatedRun] = {}
        self._due: list[tuple[float, str, int, bool]] = []
        self._random = random.Random(0)
        self._offset = -own_seconds()
        self.busy_seconds = self.driver_idle_seconds = 0.0
        self.rows = self.checkpoint_bytes = self.network_bytes = self.runs_done = 0
        self.peak_bytes: list[int] = []
        """At the end of each third of the time."""

    @property
    def size(self) -> int:
        return self._workers

    def now(self) -> float:
        return own_seconds() + self._offset

    def largest_run_bytes(self) -> float:
        return float("inf")

    def reserve(self, run_id: str, memory_bytes: int) -> bool:
        if free := len(self._runs) < self._workers:
            self._runs[run_id] = SimulatedRun(EPISODES / self._random.uniform(*RUN_SECONDS), Position())
        return free

    def send(self, order: Order) -> None:
        run, now = self._runs[order.run_id], self.now()
        episodes = min(round(order.seconds * run.episodes_per_second), EPISODES - run.position.episodes)
        seconds = episodes / run.episodes_per_second
        self.busy_seconds += max(0, min(seconds, self._end - now))
        heapq.heappush(self._due, (now + seconds, order.run_id, episodes, order.save))

    def wait(self, seconds: float) -> Sequence[Report]:
        now = self.now()
        if now >= self._end * (len(self.peak_bytes) + 1) / 3:
            self.peak_bytes.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
        if now >= self._end:
            raise TimeIsUpError
        woken = min(now + seconds, max(now, self._due[0][0]))
        self.driver_idle_seconds += woken - now
        reports = [self._report(*heapq.heappop(self._due)[1:])] if self._due[0][0] <= woken else []
        charge = sum(self._ray_costs[report.checkpoint is not None] for report in reports)
        self._offset = woken + charge - own_seconds()  # Making up the report was not the driver's work.
        return reports

    def release(self, run_id: str) -> None:
        del self._runs[run_id]

    def _report(self, run_id: str, episodes: int, save: bool) -> Report:
        position = self._runs[run_id].position
        tables = self._recording.between(position.episodes, position.episodes + episodes)
        position.episodes += episodes
        for name, rows in tables.items():
            count = len(next(iter(rows.values())))
            position.rows[name] = position.rows.get(name, 0) + count
            self.rows += count
        if arrived := position.episodes == EPISODES:
            drawn = {"score": self._random.uniform(0, 30), "units": self._random.uniform(1e3, 1e6)}
            position.figures = self._recording.last.position.figures | drawn
            self.runs_done += 1
            self.network_bytes += len(self._checkpoint)
        elif save:
            self.checkpoint_bytes += len(self._checkpoint)
        return replace(
            self._recording.last,
            run_id=run_id,
            position=position.model_copy(deep=True),
            tables=tables,
            checkpoint=bytes(memoryview(self._checkpoint)) if save or arrived else None,
            arrived=arrived,
            busy_seconds=episodes / self._runs[run_id].episodes_per_second,
        )


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=15, help="simulated")
    parser.add_argument("--checkpoint-mb", type=float, default=10)
    parser.add_argument(
        "--parallel-trials", type=int, help="default: twice the workers, divided by the seeds"
    )
    options = parser.parse_args(arguments)
    workers, seconds = options.workers, options.minutes * 60
    parallel_trials = options.parallel_trials or round(2 * workers / 3)
    sweep = {"trials": 100_000, "seeds": 3, "parallel_trials": parallel_trials}
    plan = make_plan("run", read([SWEEP_FILE, {"episodes": EPISODES, "sweep": sweep}]))

    recording, checkpoint = Recording(plan), random.randbytes(int(options.checkpoint_mb * 1e6))
    usual = replace(recording.last, tables=recording.between(0, EPISODES // 20))
    with private_ray(cpus=2):
        ray_costs = [ray_seconds(replace(usual, checkpoint=saved), workers) for saved in (None, checkpoint)]
    pools = []

    def start_pool() -> Pool:
        pools.append(SimulatedPool(workers, seconds, recording, checkpoint, ray_costs))
        return pools[0]

    with tempfile.TemporaryDirectory() as folder:
        with suppress(TimeIsUpError):
            drive(plan, Path(folder), start_pool, Resumption(), quiet=True)
        tables_bytes = sum(file.stat().st_size for file in Path(folder).rglob("*.parquet"))
    (pool,) = pools
    busy, driver_busy = pool.busy_seconds / (workers * seconds), 1 - pool.driver_idle_seconds / seconds
    volumes = {
        "Parquet": tables_bytes,
        "checkpoints": pool.checkpoint_bytes,
        "final networks": pool.network_bytes,
    }
    print(f"{workers:,} workers, parallel_trials {parallel_trials}, {options.minutes:g} minutes")
    print(f"workers busy {busy:.1%}, driver busy {driver_busy:.0%}, {pool.runs_done:,} runs done")
    print(f"Ray: {ray_costs[0] * 1e3:.1f} ms a report, {ray_costs[1] * 1e3:.1f} ms with a checkpoint")
    print(f"rows: {pool.rows / seconds:,.0f} a second")
    for name, size in volumes.items():
        print(f"{name}: {size / seconds / 1e6:.1f} MB a second")
    print(f"peak memory after each third: {', '.join(f'{peak / 1e6:.0f}' for peak in pool.peak_bytes)} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
