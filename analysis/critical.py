"""What detection found in a setting's runs."""

import json
from typing import Any

import pandas as pd

from .results import Group, Results
from .statistics import estimate


def settings_of(group: Group) -> dict[str, Any]:
    """Its first run's settings, by dotted path."""
    return dict(json.loads(group.runs.sort_values("seed")["settings_json"].iloc[0]))


def states_of(results: Results, table: str, run_id: str) -> pd.DataFrame:
    """One run's `critical_states` or `trajectories`, with a column for each entry of the state."""
    rows, labels = results.table(table, [run_id]), list(results.manifest.state_labels)
    return rows.join(pd.DataFrame(list(rows.pop("state")), index=rows.index, columns=labels, dtype=float))


def distinctness(group: Group) -> pd.DataFrame:
    """Whether critical states are merely frequent or surprising ones.

    Each state is ranked among ordinary visited states, by visit density and by TD error: 0.5 is ordinary and
    1 the highest. A row has the mean over runs of each run's median rank.
    """
    columns = {"visit_density_rank": "visit density", "td_error_rank": "TD error"}
    rows = group.results.table("critical_states", group.scored["run_id"], ["run_id", "passed", *columns])
    medians = rows[rows["passed"]].groupby("run_id")[list(columns)].median()
    estimates = [(name, *estimate(medians[column])) for column, name in columns.items()]
    return pd.DataFrame(estimates, columns=["by", "rank", "low", "high", "runs"])
