"""The settings that no other beats, and how that front grew over the search."""

import numpy as np
import pandas as pd

from .pareto import dominated_area, non_dominated
from .results import Group, Results, Role, Sweeps, load_all
from .summaries import summary

JUDGED = ["complete", "diverged"]


def sign_of(results: Results, column: str) -> int:
    """1 if more of it is better, and -1 if less."""
    direction = results.manifest.objectives.get(column, "max" if column.endswith("score") else "min")
    return 1 if direction == "max" else -1


def on_search_front(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the trials that the sweep chose, by its own objectives."""
    return rows[rows["trial"].isin(results.trials.loc[results.trials["on_front"], "trial"])]


def contenders(results: Results, role: Role | None = None, measure: str = "score") -> pd.DataFrame:
    """The summary's rows for trials that ran to their end: not stopped, failed or half done."""
    role = role or results.role
    rows = summary(results, column=measure)
    rows = rows[(rows["role"] == role) & rows["status"].isin(JUDGED) & rows[measure].notna()]
    # An extended sweep keeps the hold-out runs of trials that have left its front.
    return on_search_front(results, rows) if role == "holdout" else rows


def front_of(results: Results, rows: pd.DataFrame, cost: str, measure: str) -> pd.DataFrame:
    if cost not in rows:
        raise ValueError(f"cost is {cost!r}: use units, visited_units, steps, cpu_seconds or an objective")
    rows = rows[rows["status"] == "complete"]
    gains, costs = (sign_of(results, column) * rows[column].to_numpy(float) for column in (measure, cost))
    return rows.iloc[non_dominated(gains, -costs)]


def front(
    sweeps: Sweeps, cost: str = "units", measure: str = "score", role: Role | None = None
) -> pd.DataFrame:
    """Each sweep's settings that beat all its cheaper ones, cheapest first. On hold-out seeds, if any."""
    fronts = [front_of(each, contenders(each, role, measure), cost, measure) for each in load_all(sweeps)]
    return pd.concat(fronts, ignore_index=True)


def front_groups(results: Results, role: Role | None = None) -> list[Group]:
    """The runs of each setting on the front of score against units, fewest units first."""
    return [results.trial(trial, role) for trial in front(results, role=role)["trial"]]


def hypervolume(sweeps: Sweeps, most_units: float | None = None) -> pd.DataFrame:
    """After each trial, the area under the search's front, in score × decades of units.

    It is measured from the task's worst score and from `most_units`: by default ten times the largest trial
    of all the sweeps given, so that their areas compare and that trial counts too.
    """
    loaded = load_all(sweeps)
    judged = [contenders(each, "search") for each in loaded]
    most_units = most_units or 10 * pd.concat(judged)["units"].max()
    frames = []
    for results, rows in zip(loaded, judged, strict=True):
        spent = results.runs_in("search").groupby("trial")["cpu_seconds"].sum().cumsum()
        rows = rows[rows["status"] == "complete"]
        trials, scores = rows["trial"].to_numpy(int), rows["score"].to_numpy()
        decades = np.log10(rows["units"].to_numpy().clip(min=1))
        corner = results.manifest.worst_score, np.log10(most_units)
        areas = [
            dominated_area(scores[trials <= last], decades[trials <= last], *corner) for last in spent.index
        ]
        frames.append(
            spent.reset_index().assign(sweep=results.name, hypervolume=areas, most_units=most_units)
        )
    return pd.concat(frames, ignore_index=True)[
        ["sweep", "trial", "cpu_seconds", "hypervolume", "most_units"]
    ]
