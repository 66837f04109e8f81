"""The table of weights: plane by slot by output.

A unit is one vector of four outputs. Output 0 is the value and the rest are actions; a task with more than
three actions has several planes.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from ..envs.compiled import inlined
from .energy import ONE
from .staircase import Staircases
from .vector import Singles, load, splat, store

OUTPUTS_PER_PLANE = 4


def count_planes(outputs: int) -> int:
    return -(-outputs // OUTPUTS_PER_PLANE)


@inlined
def _four(values: NDArray[np.generic], first: np.uint64) -> tuple[np.generic, ...]:
    return values[first], values[first + ONE], values[first + uint64(2)], values[first + uint64(3)]


@inlined
def _unit(row: Singles, offset: np.uint32) -> Any:
    return load(row, offset, OUTPUTS_PER_PLANE)


@inlined
def read(table: Singles, active: Staircases, stairs: range, sums: Singles) -> None:
    """Leave each output's Σ weight · a in `sums`."""
    offsets, factors, spans = active
    for plane in range(uint64(len(table))):
        units, total = table[plane], splat(0, OUTPUTS_PER_PLANE)
        for stair in stairs:
            slot0, slot1, slot2, slot3 = _four(offsets, uint64(spans[stair, 0]))
            row0, row1, row2, row3 = units[slot0], units[slot1], units[slot2], units[slot3]
            sum0 = sum1 = sum2 = sum3 = splat(0, OUTPUTS_PER_PLANE)
            for column in range(uint64(spans[stair, 1]), uint64(spans[stair, 2])):
                factor, offset = factors[column], offsets[column]
                sum0 += factor * _unit(row0, offset)
                sum1 += factor * _unit(row1, offset)
                sum2 += factor * _unit(row2, offset)
                sum3 += factor * _unit(row3, offset)
            factor0, factor1, factor2, factor3 = _four(factors, uint64(spans[stair, 0]))
            total += factor0 * sum0 + factor1 * sum1 + (factor2 * sum2 + factor3 * sum3)
        store(sums, plane, total)


@inlined
def add(table: Singles, active: Staircases, stairs: range, changes: Singles) -> None:
    """Each output's weights gain its change times a."""
    offsets, factors, spans = active
    for plane in range(uint64(len(table))):
        units, change = table[plane], load(changes, plane, OUTPUTS_PER_PLANE)
        for stair in stairs:
            slot0, slot1, slot2, slot3 = _four(offsets, uint64(spans[stair, 0]))
            row0, row1, row2, row3 = units[slot0], units[slot1], units[slot2], units[slot3]
            factor0, factor1, factor2, factor3 = _four(factors, uint64(spans[stair, 0]))
            change0, change1 = factor0 * change, factor1 * change
            change2, change3 = factor2 * change, factor3 * change
            for column in range(uint64(spans[stair, 1]), uint64(spans[stair, 2])):
                factor, offset = factors[column], offsets[column]
                store(row0, offset, _unit(row0, offset) + factor * change0)
                store(row1, offset, _unit(row1, offset) + factor * change1)
                store(row2, offset, _unit(row2, offset) + factor * change2)
                store(row3, offset, _unit(row3, offset) + factor * change3)
