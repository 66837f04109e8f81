"""What detection found in a setting's runs."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from .results import Group, Results, Sweeps, load_all
from .statistics import estimate

RANKS = {"visit_density_rank": "visit density", "td_error_rank": "TD error"}


def settings_of(group: Group) -> dict[str, Any]:
    """Its first run's settings, by dotted path."""
    return dict(json.loads(group.runs.sort_values("seed")["settings_json"].iloc[0]))


def states_of(results: Results, table: str, run_id: str) -> pd.DataFrame:
    """One run's `critical_states` or `trajectories`, with a column for each entry of the state."""
    rows, labels = results.table(table, [run_id]), list(results.manifest.state_labels)
    return rows.join(pd.DataFrame(list(rows.pop("state")), index=rows.index, columns=labels, dtype=float))


def _runs_with(results: Results, column: str) -> set[str]:
    rounds = results.table("rounds", columns=["run_id", column])
    return set(rounds.loc[rounds[column] > 0, "run_id"])


def detecting(sweeps: Sweeps, preferred: Sequence[Group] = ()) -> Group | None:
    """The best-scoring setting that found critical states, or else that looked for them. Hold-out first."""
    loaded = load_all(sweeps)
    for column in ("passed", "samples"):
        for results in loaded:
            if not (run_ids := _runs_with(results, column)):
                continue
            groups = [*results.groups("holdout"), *results.groups("search")]
            groups = [group for group in groups if run_ids.intersection(group.scored["run_id"])]
            if groups:
                return max(
                    groups, key=lambda each: (each in preferred, each.role == "holdout", each.mean("score"))
                )
    return None


def best_finder(group: Group) -> str | None:
    """Its best run among those that found a critical state."""
    finders = group.scored[group.scored["run_id"].isin(_runs_with(group.results, "passed"))]
    return next(iter(finders.nlargest(1, "score")["run_id"]), None)


def ranks_of(group: Group) -> pd.DataFrame:
    rows = group.results.table("critical_states", group.scored["run_id"], ["run_id", "passed", *RANKS])
    return rows[rows.pop("passed")]


def distinctness(group: Group) -> pd.DataFrame:
    """Whether critical states are merely frequent or surprising ones.

    Each state is ranked among ordinary visited states, by visit density and by TD error: 0.5 is ordinary and
    1 the highest. A row has the mean over runs of each run's median rank.
    """
    medians = ranks_of(group).groupby("run_id").median()
    estimates = [(name, *estimate(medians[column])) for column, name in RANKS.items()]
    return pd.DataFrame(estimates, columns=["by", "rank", "low", "high", "runs"])
