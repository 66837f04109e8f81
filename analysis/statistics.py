"""Estimates with 95% intervals. The whole run is the unit: episodes of one run are not independent."""

import functools
import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ..envs.task import Floats

FEWEST_SEEDS = 5
"""With fewer, a bootstrap can only repeat the values that it was given, so there is no interval."""

_TAIL = 0.025
_RESAMPLES = 10_000

Statistic = Literal["mean", "median", "iqm"]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    runs: int

    @property
    def too_few(self) -> bool:
        return self.runs < FEWEST_SEEDS


def _interquartile_mean(values: Floats, axis: int) -> Floats:
    count = values.shape[axis]
    return np.sort(values, axis).take(range(count // 4, count - count // 4), axis).mean(axis)


_STATISTICS: dict[str, Callable[..., Floats]] = {
    "mean": np.mean,
    "median": np.median,
    "iqm": _interquartile_mean,
}


@functools.lru_cache(maxsize=8)
def resamples(count: int) -> NDArray[np.int64]:
    """Rows of indices drawn with replacement. Always the same, so that a figure never changes by itself."""
    return np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))


def resample_weights(count: int) -> Floats:
    """The same draws, as how often each index occurs in each."""
    draws = resamples(count) + count * np.arange(_RESAMPLES)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)


def interval(resampled: Floats, runs: int) -> Floats:
    """Low and high, over the first axis, of a statistic on resamples of so many runs.

    Plain percentiles cover only about 90% at ten runs. These are moved out until they are as wide as
    Student's t on normal data: the expanded percentile interval.
    """
    if runs < FEWEST_SEEDS:
        return np.full((2, *resampled.shape[1:]), np.nan)
    tail = special.ndtr(math.sqrt(runs / (runs - 1)) * special.stdtrit(runs - 1, _TAIL))
    return np.quantile(resampled, [tail, 1 - tail], axis=0, method="nearest")


def estimate(values: ArrayLike, statistic: Statistic = "mean") -> Estimate:
    """The mean, median or interquartile mean of one value a run. Missing values are left out."""
    if statistic not in _STATISTICS:
        raise ValueError(f"statistic is {statistic!r}: use one of {', '.join(_STATISTICS)}")
    given = np.asarray(values, dtype=float)
    known, compute = np.sort(given[~np.isnan(given)]), _STATISTICS[statistic]
    count = len(known)
    if count < FEWEST_SEEDS:
        return Estimate(float(compute(known, axis=0)) if count else math.nan, math.nan, math.nan, count)
    low, high = interval(compute(known[resamples(count)], axis=1), count)
    return Estimate(float(compute(known, axis=0)), float(low), float(high), count)


def proportion(count: int, runs: int) -> Estimate:
    """A share of runs, with Clopper and Pearson's interval. A bootstrap would call 0 of 10 certain."""
    low = special.betaincinv(count, runs - count + 1, _TAIL) if count else 0.0
    high = special.betaincinv(count + 1, runs - count, 1 - _TAIL) if count < runs else 1.0
    return Estimate(count / runs if runs else math.nan, float(low), float(high), runs)
