"""What a worker does, on every back end: train a run for a moment, and report."""

import math
import time
import traceback
from functools import cached_property
from pathlib import Path

import numpy as np

from ..analysis import checkpoint
from ..analysis.checkpoint import Position
from ..analysis.trained import build, experiment_class
from ..core.experiment import Experiment, Tables
from ..core.rows import joined_tables
from ..envs import user_files
from . import provenance
from .contract import advance, checked_tables, row_count, save, summarise
from .cpu_clock import CpuClock
from .pool import Assignment, Order, Report

_BATCH_SECONDS = 0.2


class Trainer:
    def __init__(self) -> None:
        self._stretch: _Stretch | None = None
        self._user_files: dict[str, tuple[Path, str]] = {}

    def carry_out(self, order: Order) -> Report:
        started, batches = time.monotonic(), list[Tables]()
        code, tables, saved, error = {}, Tables(), None, None
        self._stretch = stretch = _Stretch(order.assignment) if order.assignment else self._stretch
        assert stretch is not None
        try:
            with user_files.frozen(self._user_files):
                code = provenance.code(stretch.assignment.settings)
                try:
                    stretch.train(started + order.seconds, batches)
                    if stretch.arrived:
                        stretch.sum_up(batches)
                finally:
                    tables = joined_tables(batches)
                saved = stretch.save(order.save)
        except (Exception, SystemExit) as raised:
            error = _describe(raised)
        if error or stretch.arrived:
            self._stretch = None
        return Report(
            run_id=order.run_id,
            position=stretch.position.model_copy(deep=True),
            tables=tables,
            checkpoint=saved,
            arrived=stretch.arrived,
            error=error,
            busy_seconds=time.monotonic() - started,
            code=code,
        )


class _Stretch:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.position = Position()
        self._batch = 1
        self._clock = CpuClock()
        self._rows_to_keep: dict[str, int] | None = None

    @cached_property
    def _experiment(self) -> Experiment:
        experiment_class(self.assignment.settings)  # Its imports are no part of the run's CPU time.
        self._clock.start()
        experiment = build(self.assignment.settings)
        if self.assignment.checkpoint:
            self.position = checkpoint.unpack(self.assignment.checkpoint, experiment)
        return experiment

    @property
    def arrived(self) -> bool:
        return self.position.status != "running" or self.position.episodes >= self.assignment.until

    @property
    def _ended(self) -> bool:
        return (
            self.position.status != "running"
            or self.position.episodes >= self.assignment.settings["episodes"]
        )

    def train(self, deadline: float, batches: list[Tables]) -> None:
        self._clock.start()
        experiment, position = self._experiment, self.position
        position.cpu = provenance.cpu_kind()
        while not self.arrived:
            started = time.monotonic()
            count = min(self._batch, self.assignment.until - position.episodes)
            tables = advance(experiment, count)
            rows = tables["episodes"]
            numbers = np.arange(1, len(rows["score"]) + 1) + position.episodes
            position.cpu_seconds += self._clock.lap()
            times = np.full(len(numbers), np.nan)
            times[-1:] = position.cpu_seconds
            self._add(tables | {"episodes": {**rows, "episode": numbers, "cpu_seconds": times}}, batches)
            position.episodes += len(numbers)
            position.steps += int(rows["steps"].sum())
            position.status = experiment.status
            now = time.monotonic()
            if not self.assignment.one_by_one:
                self._batch = max(1, int(count * min(8, _BATCH_SECONDS / (now - started + 1e-9))))
            if now >= deadline:
                return

    def sum_up(self, batches: list[Tables]) -> None:
        figures = self.position.figures = summarise(self._experiment)
        self.position.cpu_seconds += self._clock.lap()
        if not math.isfinite(figures["score"]):
            self.position.status = "diverged"
        if self._ended:
            self._rows_to_keep = dict(self.position.rows)  # A longer run replaces its final tables.
            self._add(checked_tables(self._experiment.final_tables(), "final_tables"), batches)
        else:
            rung = {
                "episode": self.position.episodes,
                "score": figures["score"],
                "units": round(figures["units"]),
            }
            self._add({"rungs": {name: np.array([value]) for name, value in rung.items()}}, batches)

    def save(self, asked: bool) -> bytes | None:
        if not (self.assignment.keep_network if self._ended else asked or self.arrived):
            return None
        rows = self._rows_to_keep or self.position.rows
        return save(self._experiment, self.position.model_copy(update={"rows": rows}))

    def _add(self, tables: Tables, batches: list[Tables]) -> None:
        batches.append(tables)
        for name, rows in tables.items():
            self.position.rows[name] = self.position.rows.get(name, 0) + row_count(rows)


def _describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"
