"""How few units reach a score."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..envs.errors import BadInputError
from ..envs.task import Floats
from .fronts import contenders, front_groups
from .results import Group, Results, Role, Sweeps, load_all
from .statistics import FEWEST_SEEDS, Estimate, interval, resample_weights

DEFAULT_SHARE = 0.95
_GREATEST_SHARE = 10  # More is a percentage by mistake.


class Fewest(NamedTuple):
    """One sweep's answer. Its cost is infinite where no setting reaches the target."""

    target: float
    group: Group | None
    cost: Estimate
    share_of_reference: Estimate


def default_reference(sweeps: list[Results], own: Results, role: Role | None = None) -> Group | None:
    """Its own baseline, or another sweep's, or else the best setting of all. Never from the other role."""
    role = role or own.role
    if baseline := next(filter(None, (each.baseline(role) for each in [own, *sweeps])), None):
        return baseline
    bests = [group for each in sweeps for group in front_groups(each, role)[-1:]]
    return max(bests, key=lambda group: group.mean("score"), default=None)


def _weighted_means(weights: Floats, by_seed: pd.DataFrame) -> Floats:
    with np.errstate(invalid="ignore"):  # A resample may hold none of a setting's seeds.
        return weights @ by_seed.fillna(0).to_numpy(float) / (weights @ by_seed.notna().to_numpy(float))


def fewest_of(
    results: Results,
    reference: Group | None,
    score: float | None = None,
    share: float | None = None,
    cost: str = "units",
    role: Role | None = None,
) -> Fewest:
    """The interval repeats the whole choice, target included, on resamples of the seeds.

    All settings are resampled with the same seeds, which keeps them paired.
    """
    if score is not None and share is not None:
        raise BadInputError("Give a score to reach or a share of the baseline's, not both.")
    share = DEFAULT_SHARE if share is None else share
    if not 0 < share <= _GREATEST_SHARE:
        raise BadInputError(
            f"share is {share:g}: use more than 0 and at most {_GREATEST_SHARE}. 95% is 0.95."
        )
    if score is not None and not math.isfinite(score):
        raise BadInputError(f"score is {score}: use a finite number.")
    runs = results.runs_in(role)
    complete = contenders(results, role).query("status == 'complete'")
    runs = runs[runs["trial"].isin(complete["trial"]) & (runs["status"] != "failed")]
    if runs.empty or (reference is None and score is None):
        unknown = Estimate(math.nan, math.nan, math.nan, 0)
        return Fewest(math.nan if score is None else score, None, unknown, unknown)

    scores, costs = (
        runs.pivot(index="seed", columns="trial", values=column).join(
            reference.scored[column] if reference else pd.Series(name=column, dtype=float), how="outer"
        )
        for column in ("score", cost)
    )

    def choose(weights: Floats) -> tuple[Floats, Floats, Floats]:
        means, sizes = _weighted_means(weights, scores), _weighted_means(weights, costs)
        # Not share × score, which would ask for more than a negative score itself.
        targets = means[:, -1] - (1 - share) * np.abs(means[:, -1]) if score is None else np.full(1, score)
        reached = (means[:, :-1] >= targets[:, None]) | np.isclose(means[:, :-1], targets[:, None], 1e-12, 0)
        return targets, np.where(reached, sizes[:, :-1], np.inf), sizes[:, -1]

    (target,), (sizes,), (reference_size,) = choose(np.ones((1, len(scores))))
    least = float(sizes.min())
    best_of_least = scores.iloc[:, np.flatnonzero(sizes == least)].mean().nlargest(1).index[0]
    group = results.trial(int(best_of_least), role) if least < math.inf else None
    seeds = int(scores[best_of_least].count())
    if reference and score is None:
        seeds = min(seeds, len(reference.scored))

    resampled = np.full((1, 2), np.nan)
    if seeds >= FEWEST_SEEDS:
        # In blocks, since there may be thousands of settings.
        choices = map(choose, np.array_split(resample_weights(len(scores)), 20))
        resampled = np.vstack(
            [np.c_[each.min(axis=1), each.min(axis=1) / whole] for _, each, whole in choices]
        )
    estimates = []
    for value, draws in zip((least, least / reference_size), resampled.T, strict=True):
        known = draws[~np.isnan(draws)]
        low, high = interval(known, seeds if len(known) else 0)
        estimates.append(Estimate(float(value), float(low), float(high), seeds))
    return Fewest(float(target), group, *estimates)


def fewest_units(
    sweeps: Sweeps,
    score: float | None = None,
    share: float | None = None,
    reference: Group | None = None,
    cost: str = "units",
    role: Role | None = None,
) -> pd.DataFrame:
    """For each sweep, the fewest units whose mean score reaches `score`, or that `share` of a reference's.

    The default is 95% of the baseline's or, without one, of the best setting's. `share` in the result is the
    units over the reference's: the thesis's 44.06%.
    """
    loaded, rows = load_all(sweeps), []
    for results in loaded:
        against = reference or default_reference(loaded, results, role)
        target, group, least, ratio = fewest_of(results, against, score, share, cost, role)
        rows.append(
            {
                "sweep": results.name,
                "role": role or results.role,
                "reference": f"{against.results.name}: {against.label}" if against else None,
                "target": target,
                "trial": group.trial if group else None,
                "score": group.mean("score") if group else math.nan,
                cost: least.value,
                "low": least.low,
                "high": least.high,
                "share": ratio.value,
                "share_low": ratio.low,
                "share_high": ratio.high,
                "seeds": least.runs,
                "too_few": least.too_few,
            }
        )
    return pd.DataFrame(rows).astype({"trial": "Int64"})
