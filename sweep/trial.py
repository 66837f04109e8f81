"""Trials and runs as the driver holds them, and their rows."""

import json
import math
import operator
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

import pyarrow as pa

from ..analysis.checkpoint import Position
from ..analysis.tables import RUNS, Role, setting_column
from .setting import Setting

Row = dict[str, Any]
Types = dict[str, pa.DataType]

TOO_LARGE = "Too large"

_COLUMN_TYPES = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
}


@dataclass(eq=False)
class Run:
    setting: Setting
    seed: int
    role: Role
    trial: "Trial | None"
    baseline: bool = False
    position: Position = field(default_factory=Position)
    until: int | None = None
    """Where it is headed, while it waits for a worker or has one."""
    row: Row | None = None
    """Once it has finished."""

    def __post_init__(self) -> None:
        self.id = self.setting.run_id(self.seed)

    @property
    def settings(self) -> dict[str, Any]:
        return self.setting.values | {"seed": self.seed}

    @property
    def labels(self) -> Row:
        return {
            "trial": self.trial.number if self.trial else None,
            "role": self.role,
            "baseline": self.baseline,
        }

    def final_row(self, status: str, error: str | None) -> tuple[Row, Types]:
        figures: dict[str, Any] = {} if status == "failed" else dict(self.position.figures)
        if status == "diverged":
            figures |= dict.fromkeys(
                figures.keys() & {"score", "eval_score"}, self.setting.outline.worst_score
            )
        for name in figures.keys() & RUNS.names:
            if RUNS.field(name).type == pa.int64():
                figures[name] = round(figures[name]) if math.isfinite(figures[name]) else None
        settings, types = _setting_columns(self.setting, self.settings)
        outcome = {
            "run_id": self.id,
            "status": status,
            "episodes_done": self.position.episodes,
            "steps": self.position.steps,
            "cpu_seconds": self.position.cpu_seconds,
            "error": error,
            "cpu": self.position.cpu,
            "settings_json": json.dumps(self.settings),
        }
        return figures | settings | self.labels | outcome, dict.fromkeys(figures, pa.float64()) | types


@dataclass(eq=False)
class Trial:
    number: int
    values: dict[str, Any]
    """Of the searched settings."""
    setting: Setting
    inherited: bool = False
    runs: list[Run] = field(default_factory=list)
    """On the search seeds."""
    status: str = "running"
    figures: dict[str, float | None] = field(default_factory=dict)
    losses: tuple[float, ...] = ()
    """The objectives, each signed so that less is better. Empty unless it may stand on the front."""

    def conclude(self, objectives: Mapping[str, str]) -> None:
        rows = [run.row for run in self.runs if run.row]
        statuses = {row["status"] for row in rows}
        if "failed" in statuses:
            too_large = any((row["error"] or "").startswith(TOO_LARGE) for row in rows)
            self.status = "too_large" if too_large else "failed"
        else:
            self.status = next(status for status in ("stopped", "complete", "diverged") if status in statuses)
        self.figures = {name: mean_of(rows, name) for name in ("score", "units", *objectives)}
        known = {name: value for name in sorted(objectives) if (value := self.figures[name]) is not None}
        if self.status == "complete" and len(known) == len(objectives):
            self.losses = tuple(
                -value if objectives[name] == "max" else value for name, value in known.items()
            )

    def beats(self, other: "Trial") -> bool:
        if self.losses == other.losses:
            return self.number < other.number
        return all(map(operator.le, self.losses, other.losses))

    def row(self, on_front: bool) -> tuple[Row, Types]:
        settings, types = _setting_columns(
            self.setting, {path: self.setting.values[path] for path in self.values}
        )
        own = {"trial": self.number, "status": self.status, "on_front": on_front, "inherited": self.inherited}
        row = self.figures | settings | own | {"values_json": json.dumps(self.values)}
        return row, dict.fromkeys(self.figures, pa.float64()) | types


def front_with(trial: Trial, front: list[Trial]) -> list[Trial]:
    """Of trials that tie on every objective the earliest stands, or a plateau would fill the front."""
    if not trial.losses or any(other.beats(trial) for other in front):
        return front
    return [other for other in front if not trial.beats(other)] + [trial]


def mean_of(rows: Sequence[Mapping[str, Any]], column: str) -> float | None:
    """None unless every row has it: a mean over the runs that happened to work would flatter."""
    values = [value for row in rows if (value := row.get(column)) is not None and math.isfinite(value)]
    return statistics.fmean(values) if rows and len(values) == len(rows) else None


def _setting_columns(setting: Setting, values: Mapping[str, Any]) -> tuple[Row, Types]:
    row, types = {}, {}
    for path, value in values.items():
        column, declared = setting_column(path), _COLUMN_TYPES.get(setting.types(path) - {NoneType})
        as_is = declared is not None or isinstance(value, str | NoneType)
        row[column], types[column] = value if as_is else json.dumps(value), declared or pa.string()
    return row, types
