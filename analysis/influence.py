"""Which of the searched settings matter."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..envs.task import Floats
from .fronts import contenders
from .results import Sweeps, load_all
from .summaries import searched

FEWEST_TRIALS = 8
_SHUFFLES = 1000


def _classes(values: pd.Series) -> NDArray[np.intp]:
    """Choices as they are, and numbers in up to five classes of equal size."""
    count = min(max(len(values) // 5, 2), 5)
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > count + 1:
        return pd.factorize(np.ceil(values.rank(pct=True) * count), use_na_sentinel=False)[0]
    return pd.factorize(values, use_na_sentinel=False)[0]


def _explained(outcomes: Floats, classes: NDArray[np.intp]) -> Floats:
    """ε² for each row of outcomes: the variance between classes, less what chance gives, over all of it."""
    members = np.eye(classes.max() + 1)[classes]
    count, kinds = members.shape
    centred = outcomes - outcomes.mean(axis=1, keepdims=True)
    total, between = (centred**2).sum(axis=1), ((centred @ members) ** 2 / members.sum(axis=0)).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(1 - (total - between) / (count - kinds) / (total / (count - 1)), neginf=0)


def importance(sweeps: Sweeps, column: str = "score") -> pd.DataFrame:
    """The share of the variance between trials that each setting explains alone.

    `chance` is the share that one shuffle of the trials in twenty exceeds. Units count by their logarithm.
    A sweep needs eight finished trials.
    """
    rows = []
    for results in load_all(sweeps):
        trials = contenders(results, "search", column)
        if len(trials) < FEWEST_TRIALS:
            continue
        outcomes = trials[column].to_numpy(float)
        outcomes = np.log(outcomes.clip(min=1)) if column.endswith("units") else outcomes
        shuffled = np.random.default_rng(0).permuted(np.tile(outcomes, (_SHUFFLES, 1)), axis=1)
        for setting in searched(results):
            shares = _explained(np.vstack([outcomes, shuffled]), _classes(trials[setting])).clip(min=0)
            rows.append((results.name, setting, shares[0], np.quantile(shares[1:], 0.95)))
    frame = pd.DataFrame(rows, columns=["sweep", "setting", "explained", "chance"])
    return frame.sort_values("explained", ascending=False, ignore_index=True)
