"""One method against another, seed by seed."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..envs.errors import BadInputError
from .fronts import front
from .results import Group, Results, Sweeps, load_all
from .statistics import estimate, interval, resamples


def shared_seeds(group: Group, other: Group) -> pd.Index:
    return group.scored.index.intersection(other.scored.index)


def paired_difference(group: Group, other: Group, column: str = "score") -> pd.Series:
    """The first's mean less the other's over the seeds that both have, also relative to the other's size."""
    seeds = shared_seeds(group, other)
    if seeds.empty:
        sides = " and ".join(f"{each.results.name} {each.label} ({each.role})" for each in (group, other))
        raise BadInputError(f"{sides} have no seed in common, so they cannot be paired.")
    ours, theirs = (each.scored.loc[seeds, column].to_numpy(float) for each in (group, other))
    gaps, draws = ours - theirs, resamples(len(seeds))
    difference = estimate(gaps)
    with np.errstate(divide="ignore", invalid="ignore"):
        relative = gaps.mean() / abs(theirs.mean())
        low, high = interval(gaps[draws].mean(axis=1) / abs(theirs[draws].mean(axis=1)), len(seeds))
    return pd.Series(
        {
            "difference": difference.value,
            "low": difference.low,
            "high": difference.high,
            "relative": float(relative),
            "relative_low": float(low),
            "relative_high": float(high),
            "wins": int((gaps > 0).sum()),
            "pairs": difference.runs,
            "too_few": difference.too_few,
        }
    )


def best_within(results: Results, units: float) -> Group | None:
    """The best setting that used at most so many units. The search seeds choose it, never the hold-out."""
    rows = front(results, role="search")
    rows = rows[(rows["units"] <= units) & rows["trial"].isin(results.runs_in(None)["trial"])]
    return None if rows.empty else results.trial(rows["trial"].iloc[-1])


def compare_at(sweeps: Sweeps, budgets: Iterable[float]) -> pd.DataFrame:
    """At each budget of units, each sweep's best setting and its paired difference from the first sweep's."""
    loaded, rows = load_all(sweeps), []
    for budget in budgets:
        first, *others = (best_within(each, budget) for each in loaded)
        for group in filter(None, [first, *others]):
            score = estimate(group.scored["score"])
            row: dict[Any, Any] = {
                "budget": budget,
                "sweep": group.results.name,
                "role": group.role,
                "trial": group.trial,
            }
            row |= {"units": group.mean("units"), "score": score.value}
            row |= {"score_low": score.low, "score_high": score.high}
            if first and group is not first and len(shared_seeds(group, first)):
                row |= paired_difference(group, first).to_dict()
            rows.append(row)
    return pd.DataFrame(rows)
