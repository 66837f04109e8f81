"""Weights and eligibility traces, kept so that a step touches only the active units.

A trace e decays by ρ each step, and its weight gains a multiple of it. We store ẽ = e / decay and u, where
weight = u + gain · ẽ. Decaying all traces and updating all weights then changes only `decay` and `gain`.
A unit is one vector: four outputs' u, then their ẽ. Output 0 is the value and the rest are actions; a task
with more than three actions has several such planes.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from ..envs.compiled import inlined
from ..envs.task import Floats
from .staircase import ONE, STAIR, Entries, Filled, Staircases, Unsigned
from .vector import (
    LANES,
    Indices,
    Singles,
    lane_is_zero,
    load,
    multiply,
    multiply_add,
    splat,
    store,
    swap_halves,
    zero_vectors,
)

OUTPUTS_PER_PLANE = TRACE = LANES // 2


class Weights(NamedTuple):
    table: Singles
    """Plane by slot by lane."""
    visited: NDArray[np.bool_]
    traced: Indices
    """The slots with a trace. The value's trace is positive in these, and 0 in all others."""
    traced_count: NDArray[np.uint64]
    decay: Floats
    gains: Floats
    sums: Singles
    """The vectors' mean over the units last read, weighted by activation."""
    operands: Singles


def count_planes(outputs: int) -> int:
    return -(-outputs // OUTPUTS_PER_PLANE)


def new_weights(slots: int, outputs: int) -> Weights:
    planes = count_planes(outputs)
    # `add` writes one entry past the list's end, and for later planes up to a stair's worth for each slot.
    spare = 1 if planes == 1 else slots * int(STAIR)
    return Weights(
        table=zero_vectors(planes, slots),
        visited=np.zeros(slots, np.bool_),
        traced=np.empty(slots + spare, np.uint32),
        traced_count=np.zeros(1, np.uint64),
        decay=np.ones(1),
        gains=np.zeros(planes * OUTPUTS_PER_PLANE),
        sums=zero_vectors(planes),
        operands=zero_vectors(3),
    )


@inlined
def _stair(values: NDArray[np.generic], stair: Unsigned) -> tuple[np.generic, ...]:
    first = stair * STAIR
    return values[first], values[first + ONE], values[first + uint64(2)], values[first + uint64(3)]


@inlined
def _row_slots(rows: Entries, stair: Unsigned) -> tuple[np.uint32, ...]:
    row0, row1, row2, row3 = _stair(rows, stair)
    return uint32(row0), uint32(row1), uint32(row2), uint32(row3)


@inlined
def read(weights: Weights, active: Staircases, filled: Filled) -> None:
    """Sum over the active units, for `output`."""
    rows, row_factors, columns, column_factors, spans, _ = active
    for plane in range(uint64(len(weights.table))):
        table, total = weights.table[plane], splat(0)
        for stair in range(filled.stairs):
            row0, row1, row2, row3 = _row_slots(rows, stair)
            sum0 = sum1 = sum2 = sum3 = splat(0)
            for column in range(uint64(spans[stair, 0]), uint64(spans[stair, 1])):
                factor, offset = splat(column_factors[column]), uint32(columns[column])
                sum0 = multiply_add(factor, load(table, uint32(row0 + offset)), sum0)
                sum1 = multiply_add(factor, load(table, uint32(row1 + offset)), sum1)
                sum2 = multiply_add(factor, load(table, uint32(row2 + offset)), sum2)
                sum3 = multiply_add(factor, load(table, uint32(row3 + offset)), sum3)
            factor0, factor1, factor2, factor3 = _stair(row_factors, stair)
            total = multiply_add(splat(factor0), sum0, multiply_add(splat(factor1), sum1, total))
            total = multiply_add(splat(factor2), sum2, multiply_add(splat(factor3), sum3, total))
        store(weights.sums, plane, multiply(total, splat(1 / filled.mass)))


@inlined
def output(weights: Weights, index: int) -> float:
    """Σ weight · b at the state last read, under the present gains."""
    plane, lane = uint64(index) // uint64(OUTPUTS_PER_PLANE), uint64(index) % uint64(OUTPUTS_PER_PLANE)
    return (
        weights.sums[plane, lane] + weights.gains[uint64(index)] * weights.sums[plane, lane + uint64(TRACE)]
    )


@inlined
def _add_to_unit(
    table: Singles, slot: np.uint32, a: object, b: object, traced: Indices, count: np.uint64
) -> np.uint64:
    traced[count] = slot
    count += lane_is_zero(table, slot, TRACE)
    store(table, slot, multiply_add(a, b, load(table, slot)))
    return count


@inlined
def add(weights: Weights, active: Staircases, filled: Filled, to_weights: Floats, to_traces: Floats) -> None:
    """Each output's weights gain to_weights · b, and its traces to_traces · b, the value's being positive."""
    rows, row_factors, columns, column_factors, spans, _ = active
    traced, operands = weights.traced, weights.operands
    for plane in range(uint64(len(weights.table))):
        for lane in range(uint64(OUTPUTS_PER_PLANE)):
            index = plane * uint64(OUTPUTS_PER_PLANE) + lane
            stored_trace = to_traces[index] / (weights.decay[0] * filled.mass)
            operands[0, lane] = to_weights[index] / filled.mass - weights.gains[index] * stored_trace
            operands[0, lane + uint64(TRACE)] = stored_trace

        table, change, count = weights.table[plane], load(operands, 0), weights.traced_count[0]
        for stair in range(filled.stairs):
            row0, row1, row2, row3 = _row_slots(rows, stair)
            factor0, factor1, factor2, factor3 = _stair(row_factors, stair)
            change0, change1 = multiply(splat(factor0), change), multiply(splat(factor1), change)
            change2, change3 = multiply(splat(factor2), change), multiply(splat(factor3), change)
            for column in range(uint64(spans[stair, 0]), uint64(spans[stair, 1])):
                factor, offset = splat(column_factors[column]), uint32(columns[column])
                count = _add_to_unit(table, uint32(row0 + offset), factor, change0, traced, count)
                count = _add_to_unit(table, uint32(row1 + offset), factor, change1, traced, count)
                count = _add_to_unit(table, uint32(row2 + offset), factor, change2, traced, count)
                count = _add_to_unit(table, uint32(row3 + offset), factor, change3, traced, count)
        if plane == 0:
            weights.traced_count[0] = count


@inlined
def fold(weights: Weights, least_trace: float) -> None:
    """Bring u and ẽ up to date, so that gains restart at 0, and forget traces below `least_trace`."""
    traced, operands = weights.traced, weights.operands
    least_stored = least_trace / weights.decay[0]
    kept = uint64(0)
    # Plane 0 decides which units keep their traces, so it goes last.
    for plane in range(len(weights.table) - 1, -1, -1):
        for lane in range(OUTPUTS_PER_PLANE):
            index = plane * OUTPUTS_PER_PLANE + lane
            operands[0, lane], operands[0, TRACE + lane] = 1, 0
            operands[1, lane], operands[1, TRACE + lane] = 1, weights.decay[0]
            operands[2, lane], operands[2, TRACE + lane] = weights.gains[index], 0
            weights.gains[index] = 0

        table, gains = weights.table[plane], load(operands, 2)
        for entry in range(weights.traced_count[0]):
            slot = traced[entry]
            keeps = uint64(weights.table[0, slot, TRACE] > least_stored)
            unit = load(table, slot)
            store(
                table,
                slot,
                multiply_add(swap_halves(unit), gains, multiply(unit, load(operands, keeps))),
            )
            if plane == 0:
                weights.visited[slot], traced[kept] = True, slot
                kept += keeps
    weights.traced_count[0], weights.decay[0] = kept, 1
