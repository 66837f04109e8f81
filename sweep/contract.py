"""Calls to an experiment, with checks that it keeps its side of the contract."""

import inspect
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis import checkpoint
from ..analysis.checkpoint import Position
from ..core.experiment import Experiment, Outline, Rows, RunSettings, Tables
from ..envs import user_files
from ..envs.errors import BadInputError

_OUR_NAMES = {"runs", "trials", "rungs", "networks"}


class ContractError(Exception):
    def __init__(self, method: str, expectation: str) -> None:
        super().__init__(f"`{method}` {expectation}")
        self.method = method


@contextmanager
def explained(kind: type[Experiment], settings: Mapping[str, Any]) -> Iterator[None]:
    """Turn what goes wrong in a user's code into bad input that names the line."""
    named = next(filter(user_files.is_reference, (settings.get("experiment"), settings.get("env"))), None)
    with user_files.blamed_on(user_files.locate(named) if named else Path(inspect.getfile(kind))):
        try:
            yield
        except ContractError as error:
            culprit = getattr(kind, error.method) if error.method in dir(Experiment) else kind
            lines, first = inspect.getsourcelines(culprit)
            line = first + next(
                number for number, text in enumerate(lines) if not text.lstrip().startswith("@")
            )
            raise BadInputError(f"{inspect.getfile(culprit)}, line {line}: {error}.") from None


def check_class(kind: type[Experiment]) -> None:
    if kind.__abstractmethods__:
        raise ContractError(kind.__name__, f"should define {', '.join(sorted(kind.__abstractmethods__))}")
    if not (isinstance(kind.Settings, type) and issubclass(kind.Settings, RunSettings)):
        raise ContractError(kind.__name__, "should have a subclass of RunSettings as its Settings")


def outline(kind: type[Experiment], settings: RunSettings) -> Outline:
    found = kind.outline(settings)
    if not isinstance(found, Outline) or not all(
        isinstance(each, Real) and abs(each) < math.inf for each in found[:3]
    ):
        raise ContractError("outline", f"should return an Outline of finite numbers, not {found!r}")
    return found


def save(experiment: Experiment, position: Position) -> bytes:
    saved = experiment.save()
    if not isinstance(saved, Mapping) or any(np.asarray(each).dtype.hasobject for each in saved.values()):
        raise ContractError("save", "should return arrays of numbers or text, by name")
    return checkpoint.pack(saved, position)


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
