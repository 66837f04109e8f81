"""The declared schema of each table. An experiment may add columns and tables of its own."""

from typing import Literal

import pyarrow as pa

from .folder import FORMAT_VERSION

Role = Literal["search", "holdout"]

_TEXT, _COUNT, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_STATE = pa.list_(_REAL)


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(columns, metadata={"critsweep.format_version": str(FORMAT_VERSION)})


RUNS = _schema(
    run_id=_TEXT,
    trial=_COUNT,  # Null for a baseline that is no trial's setting.
    seed=_COUNT,
    role=_TEXT,
    baseline=_FLAG,
    status=_TEXT,  # complete, stopped, diverged, failed
    score=_REAL,
    eval_score=_REAL,
    units=_COUNT,
    visited_units=_COUNT,
    episodes_done=_COUNT,
    steps=_COUNT,
    cpu_seconds=_REAL,
    error=_TEXT,
    cpu=_TEXT,
    settings_json=_TEXT,  # Unlike the settings' columns, it tells a setting of None from an absent one.
)
"""Finished runs. The experiment's other figures and the settings follow these columns."""

TRIALS = _schema(
    trial=_COUNT,
    status=_TEXT,  # running, complete, stopped, diverged, failed, too_large
    on_front=_FLAG,
    score=_REAL,
    units=_REAL,
    inherited=_FLAG,  # From the sweep that this one started from.
    values_json=_TEXT,
)
"""Means over the search seeds. The other objectives and the searched settings follow these columns."""

RUN_TABLES = {
    "episodes": _schema(
        run_id=_TEXT,
        episode=_COUNT,
        score=_REAL,
        steps=_COUNT,
        units=_COUNT,
        total_reward=_REAL,
        td_error=_REAL,
        ending=_TEXT,
        restarted=_FLAG,
        cpu_seconds=_REAL,  # The run's so far, a few times a second. Null in between.
    ),
    "rounds": _schema(
        run_id=_TEXT,
        episode=_COUNT,
        outcome=_TEXT,
        samples=_COUNT,
        not_failed=_COUNT,
        too_short=_COUNT,
        no_match=_COUNT,
        no_divergence=_COUNT,
        passed=_COUNT,
        covered=_COUNT,
        dropped=_COUNT,
        placed=_COUNT,
        moved=_COUNT,
    ),
    "critical_states": _schema(
        run_id=_TEXT,
        episode=_COUNT,
        match=_REAL,
        divergence=_REAL,
        passed=_FLAG,
        state=_STATE,
        visit_density=_REAL,
        visit_density_rank=_REAL,
        td_error=_REAL,
        td_error_rank=_REAL,
    ),
    "boxes": _schema(run_id=_TEXT, episode=_COUNT, box=_COUNT, moved=_FLAG, centre=_STATE, firing=_REAL),
    "trajectories": _schema(
        run_id=_TEXT, kind=_TEXT, episode=_COUNT, pair=_COUNT, step=_COUNT, critical=_FLAG, state=_STATE
    ),
    "rungs": _schema(run_id=_TEXT, episode=_COUNT, score=_REAL, units=_COUNT),
}
"""Tables with many rows a run, unfinished runs too. Runs interleave, and each one's rows are in order."""

OWN_TABLE = _schema(run_id=_TEXT)
"""What any other table of an experiment begins with."""


def state_column(label: str) -> str:
    """A dimension's name beside the columns of the tables that hold states."""
    taken = any(label in RUN_TABLES[table].names for table in ("critical_states", "trajectories"))
    return f"{label} (state)" if taken else label


def setting_column(path: str) -> str:
    """A setting's column in `runs` and `trials`: its dotted path, unless a figure has that name."""
    taken = path != "seed" and path in RUNS.names + TRIALS.names
    return f"settings.{path}" if taken else path
