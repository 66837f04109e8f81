"""A row for each setting: its figures over seeds, and how often it goes wrong."""

import functools
from typing import NamedTuple

import numpy as np
import pandas as pd

from .curves import Clock, aligned_curves
from .results import Group, Results, Role, Sweeps, load_all
from .statistics import FEWEST_SEEDS, Estimate, Statistic, estimate, interval, proportion, resample_weights
from .tables import setting_column

_FIGURES = ["score", "eval_score", "units", "visited_units", "episodes_done", "steps", "cpu_seconds"]
_KEYS = ["role", "trial", "baseline"]


def searched(results: Results) -> list[str]:
    """The columns of the settings that the sweep varied."""
    columns = map(setting_column, results.manifest.sweep["space"])
    return [column for column in columns if column in results.runs]


@functools.lru_cache(maxsize=32)  # Nearly every figure of a report starts from it.
def _summary(results: Results, statistic: Statistic, column: str) -> pd.DataFrame:
    runs = results.runs.assign(sweep=results.name)
    if column not in runs:
        raise ValueError(f"{column!r} is not a column of {results.name}'s runs")
    figures = list(dict.fromkeys([column, *_FIGURES, *(set(results.manifest.objectives) & set(runs))]))
    runs[figures] = runs[figures].astype(float).mask(runs["status"] == "failed", axis=0)
    grouped = runs.groupby(["sweep", *_KEYS], dropna=False)
    frame = grouped[figures].mean()
    estimates = pd.DataFrame(
        [estimate(values, statistic) for _, values in grouped[column]],
        index=frame.index,
        columns=[column, "low", "high", "seeds"],
    ).astype({column: float, "low": float, "high": float, "seeds": int})
    estimates["too_few"] = estimates["seeds"] < FEWEST_SEEDS
    varied = [each for each in searched(results) if each not in ("seed", *figures)]
    frame = pd.concat([estimates, frame.drop(columns=column), grouped[varied].first()], axis=1).reset_index()
    frame.insert(4, "status", frame["trial"].map(results.trials.set_index("trial")["status"]))
    return frame


def summary(sweeps: Sweeps, statistic: Statistic = "mean", column: str = "score") -> pd.DataFrame:
    """A row for each setting and role: that statistic of the column, its interval, and the other means."""
    return pd.concat([_summary(each, statistic, column) for each in load_all(sweeps)], ignore_index=True)


def default_take_off(sweeps: Sweeps) -> float:
    """Halfway from the task's worst score to the best setting's mean."""
    loaded = load_all(sweeps)
    best = pd.concat([each.runs_in(None).groupby("trial", dropna=False)["score"].mean() for each in loaded])
    return (loaded[0].manifest.worst_score + float(best.max())) / 2


class Setbacks(NamedTuple):
    failed: int
    diverged: int
    no_take_off: int
    share: Estimate


def setbacks(group: Group, take_off: float) -> Setbacks:
    """Runs that early stopping cut short are left out: nobody knows whether they would have taken off."""
    runs = group.runs[group.runs["status"] != "stopped"]
    failed, diverged = (int((runs["status"] == status).sum()) for status in ("failed", "diverged"))
    grounded = int(((runs["status"] == "complete") & (runs["score"] < take_off)).sum())
    return Setbacks(failed, diverged, grounded, proportion(failed + diverged + grounded, len(runs)))


def reliability(sweeps: Sweeps, take_off: float | None = None, role: Role | None = None) -> pd.DataFrame:
    """For each setting, the runs that crashed, diverged or ended below `take_off`, and their share."""
    loaded = load_all(sweeps)
    take_off = default_take_off(loaded) if take_off is None else take_off
    rows = []
    for group in (group for results in loaded for group in results.groups(role)):
        *counts, share = setbacks(group, take_off)
        rows.append((group.results.name, group.role, group.trial, group.label == "baseline", *counts, *share))
    columns = ["sweep", *_KEYS, *Setbacks._fields, "low", "high", "runs"]
    return pd.DataFrame(rows, columns=columns).astype({"trial": "Int64"}).assign(take_off=take_off)


def failures(sweeps: Sweeps) -> pd.DataFrame:
    """Each distinct error, commonest first, with how many runs it ended and one of them."""
    runs = pd.concat(
        [each.runs[["run_id", "status", "error"]].assign(sweep=each.name) for each in load_all(sweeps)]
    )
    errors = runs[runs["status"] == "failed"].groupby(["sweep", "error"], as_index=False)
    counts = errors.agg(runs=("run_id", "size"), run_id=("run_id", "first"))
    return counts.sort_values("runs", ascending=False, kind="stable", ignore_index=True)


def mean_curve(
    group: Group, by: Clock = "episode", value: str = "score", window: int | None = None
) -> pd.DataFrame:
    """The mean over a setting's runs along that clock, with its interval at each point."""
    runs = aligned_curves(group, by, value, window)
    count = runs.shape[1]
    low = high = np.full(len(runs), np.nan)
    if count >= FEWEST_SEEDS:
        low, high = interval(resample_weights(count) @ runs.to_numpy().T / count, count)
    return pd.DataFrame({value: runs.mean(axis=1), "low": low, "high": high}).reset_index()
