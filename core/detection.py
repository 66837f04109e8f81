"""Critical states: where a failing episode, having followed the best one, parts from it."""

import math
from typing import NamedTuple

import numpy as np

from ..envs.compiled import kernel
from ..envs.task import Floats
from .geometry import differences
from .points import wrapped


class Windows(NamedTuple):
    """The thesis's ld, lm and lp, in steps."""

    tail: int
    match: int
    parting: int

    def shrunk_to(self, tail: int) -> "Windows":
        share = tail / self.tail
        return whole_steps(tail, self.match * share, self.parting * share)


def whole_steps(tail: int, match: float, parting: float) -> Windows:
    return Windows(tail, max(round(match), 1), min(max(round(parting), 1), tail - 1))


class Parting(NamedTuple):
    offset: int
    """The exemplar's step that the tail's first state matches."""
    match: float
    step: int
    """The tail's critical step."""
    divergence: float


@kernel
def _best_match(
    tail: Floats, exemplar: Floats, periods: Floats, steps: int, work: Floats
) -> tuple[int, float]:
    """The offset s with the least √Σᵢ (Varᵢ · Σₜ 3 · 0.9ᵗ · Δᵢ(t))², and that value. Rows are dimensions."""
    totals, squares, weighted, matches = work[0], work[1], work[2], work[3]
    for dimension in range(len(tail)):
        period = periods[dimension]
        for step in range(steps + 1):
            value, weight, others = tail[dimension, step], 3.0 * 0.9**step, exemplar[dimension, step:]
            # All offsets advance together, so that this loop is vectorised.
            for offset in range(len(matches)):
                gap = abs(wrapped(value - others[offset], period))
                totals[offset] += gap
                squares[offset] += gap * gap
                weighted[offset] += weight * gap
        for offset in range(len(matches)):
            variance = squares[offset] / (steps + 1) - (totals[offset] / (steps + 1)) ** 2
            matches[offset] += (variance * weighted[offset]) ** 2
            totals[offset] = squares[offset] = weighted[offset] = 0
    best = 0
    for offset in range(len(matches)):
        if matches[offset] < matches[best]:
            best = offset
    return best, math.sqrt(matches[best])


def _sharpest_parting(gaps: Floats, parting_steps: int) -> tuple[int, float]:
    """The t with the greatest Σᵢ atan2(Cᵢ(u), Cᵢ(t)) for some u in t..t + lp, and that value."""
    changes = np.abs(np.diff(gaps, axis=0))
    later = np.lib.stride_tricks.sliding_window_view(changes, parting_steps + 1, axis=0)
    divergences = np.arctan2(later, later[..., :1]).sum(axis=1).max(axis=1)
    return int(divergences.argmax()), float(divergences.max())


def find_parting(tail: Floats, exemplar: Floats, periods: Floats, windows: Windows) -> Parting:
    """Both have a row per step and a column per compared dimension; the tail has `windows.tail` + 1 rows."""
    work = np.zeros((4, len(exemplar) - windows.tail))
    offset, match = _best_match(tail.T.copy(), exemplar.T.copy(), periods, windows.match, work)
    gaps = np.abs(differences(tail, exemplar[offset : offset + len(tail)], periods))
    return Parting(offset, match, *_sharpest_parting(gaps, windows.parting))


def box_centre(tail: Floats, step: int, windows: Windows, periods: Floats) -> Floats:
    """Midway between each dimension's least and greatest over the lp steps up to the critical one."""
    offsets = differences(tail[max(step - windows.parting, 0) : step + 1], tail[step], periods)
    return tail[step, : len(periods)] + (offsets.min(axis=0) + offsets.max(axis=0)) / 2
