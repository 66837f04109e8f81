"""Fronts of points with a gain to raise and a cost to lower."""

import numpy as np
from numpy.typing import NDArray

from ..envs.task import Floats


def non_dominated(gains: Floats, costs: Floats) -> NDArray[np.intp]:
    """The indices of the points that beat every cheaper one, in order of cost. The first of equals stands."""
    known = np.flatnonzero(~np.isnan(gains) & ~np.isnan(costs))
    order = known[np.lexsort((-gains[known], costs[known]))]
    best_before = np.maximum.accumulate(np.r_[-np.inf, gains[order]])[:-1]
    return order[gains[order] > best_before]


def dominated_area(gains: Floats, costs: Floats, least_gain: float, most_cost: float) -> float:
    """The area between the front and that corner."""
    front = non_dominated(gains, costs)
    widths = np.diff(np.minimum(np.r_[costs[front], most_cost], most_cost))
    return float(widths @ np.maximum(gains[front] - least_gain, 0))
