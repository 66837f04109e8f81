"""Calls to an experiment, with checks that it keeps its side of the contract."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..core.experiment import Experiment, Rows, Tables

_OUR_NAMES = {"runs", "trials", "rungs", "networks"}


class ContractError(Exception):
    def __init__(self, method: str, expectation: str) -> None:
        super().__init__(f"`{method}` {expectation}")
        self.method = method


def advance(experiment: Experiment, episodes: int) -> Tables:
    tables = checked_tables(experiment.advance(episodes), "advance")
    if experiment.status not in ("running", "complete", "diverged"):
        raise ContractError("advance", f"set status to {experiment.status!r}, not complete or diverged")
    rows = tables.get("episodes", {})
    if missing := {"score", "steps", "units"} - rows.keys():
        raise ContractError("advance", f"should return an `episodes` table with {', '.join(sorted(missing))}")
    count = row_count(rows)
    if count > episodes or (count < episodes and experiment.status == "running"):
        raise ContractError("advance", f"should return a row for each episode: {episodes}, not {count}")
    return tables


def summarise(experiment: Experiment) -> dict[str, float]:
    summary = experiment.summary()
    try:
        figures = {str(name): float(value) for name, value in summary.items()}
        if "score" in figures and math.isfinite(figures["units"]):
            return figures
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise ContractError("summary", f"should return numbers by name, with score and units, not {summary!r}")


def checked_tables(tables: Any, method: str) -> Tables:
    """A copy, since the experiment may use its arrays again."""
    if not isinstance(tables, Mapping) or not all(isinstance(rows, Mapping) for rows in tables.values()):
        raise ContractError(method, "should return {table: {column: array}}")
    copies: Tables = {}
    for name, rows in tables.items():
        if not (isinstance(name, str) and name.isidentifier() and name[0] != "_") or name in _OUR_NAMES:
            raise ContractError(method, f"cannot name a table {name!r}")
        columns = copies[name] = {column: np.array(values) for column, values in rows.items()}
        shapes = {column: values.shape for column, values in columns.items()}
        if len({shape[:1] for shape in shapes.values()}) > 1 or any(
            len(s) not in (1, 2) for s in shapes.values()
        ):
            raise ContractError(method, f"should return 1-D or 2-D columns of one length, not {shapes}")
    return copies


def row_count(rows: Rows) -> int:
    return len(next(iter(rows.values()), ()))


def joined(batches: Sequence[Tables]) -> Tables:
    pieces: dict[str, list[Rows]] = {}
    for tables in batches:
        for name, rows in tables.items():
            if row_count(rows):
                pieces.setdefault(name, []).append(rows)
    return {
        name: {column: np.concatenate([rows[column] for rows in table]) for column in table[0]}
        for name, table in pieces.items()
    }
