"""Which units of a lattice are active, without visiting them one by one.

A unit's activation is 2^−energy, and its energy is its row's plus its column's. With both listed in rising
order, the units below a limit form a staircase: each row takes a prefix of the columns. Rows go four to a
stair, which gives the loops over units four independent chains of work, and fewer exits to mispredict.

Indices are unsigned, since numba checks signed ones for negative values.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import float32, int64, uint32, uint64
from numpy.typing import NDArray

from ..envs.compiled import inlined
from .energy import ONE, SLOT_BITS, WEIGHTLESS
from .points import Chosen
from .vector import Indices, Singles

STAIR = uint64(4)


class Staircases(NamedTuple):
    """The active units of any number of lattices, at any number of states."""

    offsets: Indices
    """Of rows and columns alike. A unit's slot is its row's plus its column's."""
    factors: Singles
    stairs: Indices
    """Each stair's first row, its first column, and the one after its last."""


class Mark(NamedTuple):
    """A place in a `Staircases`."""

    entry: np.uint64
    stair: np.uint64


class Scratch(NamedTuple):
    unsorted: NDArray[np.int64]
    """Two lists, so that one can be made from the other."""
    ranks: Indices
    level_sizes: Indices
    """All 0 between sorts."""
    level_starts: Indices
    running_sums: Singles


def room_for(rows: int, columns: int) -> tuple[int, int]:
    """The most entries and stairs that one lattice can need."""
    stairs = -(-rows // int(STAIR))
    return stairs * int(STAIR) + columns, stairs


def new_staircases(entries: int, stairs: int) -> Staircases:
    return Staircases(
        np.zeros(entries, np.uint32), np.zeros(entries, np.float32), np.zeros((stairs, 3), np.uint32)
    )


def new_scratch(entries: int) -> Scratch:
    return Scratch(
        unsorted=np.zeros((2, entries + 1), np.int64),
        ranks=np.zeros(entries, np.uint32),
        level_sizes=np.zeros(2 * entries, np.uint32),
        level_starts=np.zeros(2 * entries + 1, np.uint32),
        running_sums=np.zeros(entries, np.float32),
    )


@inlined
def _combine(
    earlier: NDArray[np.int64], points: NDArray[np.int64], limit: np.int64, into: NDArray[np.int64]
) -> np.uint64:
    """List each sum of an entry from both whose energy is within the limit. Return how many."""
    count, bound = uint64(0), (limit + 1) << SLOT_BITS
    for point in range(uint64(len(points))):
        step = points[point]
        for index in range(uint64(len(earlier))):
            into[count] = entry = earlier[index] + step
            count += uint64(entry < bound)  # A branch here would be a coin toss.
    return count


@inlined
def _sort(
    entries: NDArray[np.int64], limit: np.int64, scratch: Scratch, into: Staircases, first: np.uint64
) -> np.int64:
    """Order the entries roughly, into about as many levels. Return the bits of energy that a level spans.

    `level_starts` is left with where each level starts.
    """
    (_, ranks, sizes, starts, _), count = scratch, uint64(len(entries))
    coarseness = int64(max(leading_zeros(int64(count)) - leading_zeros(limit), 0))
    energies, levels = into.factors.view(np.int32), uint64(limit >> coarseness) + ONE
    for index in range(count):
        own_level = uint64(entries[index] >> (SLOT_BITS + coarseness))
        ranks[index] = rank = sizes[own_level]
        sizes[own_level] = rank + 1
    end = first
    for level in range(levels):
        end, starts[level], sizes[level] = end + sizes[level], end, 0
    starts[levels] = end
    # Two loops, because a load that follows a store waits until the store's address is known.
    for index in range(count):
        ranks[index] += starts[uint64(entries[index] >> (SLOT_BITS + coarseness))]
    for index in range(count):
        place, entry = ranks[index], entries[index]
        into.offsets[place], energies[place] = uint32(entry), entry >> SLOT_BITS
    return coarseness


@inlined
def _list_side(
    chosen: Chosen,
    bundles: tuple[np.uint64, np.uint64],
    limit: np.int64,
    scratch: Scratch,
    into: Staircases,
    first: np.uint64,
) -> tuple[np.uint64, np.int64]:
    """List the rows or the columns. Return where they end, and their levels' coarseness."""
    (first_bundle, end_bundle), starts = bundles, chosen.starts
    entries = chosen.entries[starts[first_bundle] : starts[first_bundle + ONE]]
    for bundle in range(first_bundle + ONE, end_bundle):
        points = chosen.entries[starts[bundle] : starts[bundle + ONE]]
        combined = scratch.unsorted[bundle & ONE]
        entries = combined[: _combine(entries, points, limit, combined)]
    return first + uint64(len(entries)), _sort(entries, limit, scratch, into, first)


@inlined
def append(
    chosen: Chosen,
    sides: tuple[np.uint64, np.uint64, np.uint64],
    first_slot: np.uint64,
    peak: np.int64,
    limit: np.int64,
    scratch: Scratch,
    into: Staircases,
    start: Mark,
) -> Mark:
    """Add a lattice's units up to `limit` over its `peak` energy, and return the new end.

    `sides` are where its rows' and its columns' bundles start among the chosen ones, and where they end.
    """
    offsets, factors, stairs = into
    energies = factors.view(np.int32)
    end_row, _ = _list_side(chosen, sides[:2], limit, scratch, into, start.entry)
    stair_count = (end_row - start.entry + STAIR - ONE) // STAIR
    first_column = start.entry + stair_count * STAIR
    # The last stair is filled up with weightless copies of the first row.
    for step in range(STAIR - ONE):
        offsets[end_row + step], energies[end_row + step] = offsets[start.entry], WEIGHTLESS
    end, coarseness = _list_side(chosen, sides[1:], limit, scratch, into, first_column)

    for index in range(stair_count):
        stair, first_row, total = start.stair + index, start.entry + index * STAIR, int64(0)
        for step in range(STAIR):
            total += energies[min(first_row + step, end_row - ONE)]
        for step in range(STAIR):
            energies[first_row + step] += peak
            offsets[first_row + step] += first_slot
        # The stair ends where its rows' mean energy leaves no more room. A filler counts as the last row.
        end_column = scratch.level_starts[uint64((limit - (total >> 2)) >> coarseness) + ONE]
        stairs[stair, 0], stairs[stair, 1], stairs[stair, 2] = first_row, first_column, end_column
    return Mark(end, start.stair + stair_count)


@inlined
def weigh(active: Staircases, start: Mark, end: Mark, scratch: Scratch) -> tuple[np.float32, np.float32]:
    """One lattice's Σa and Σa². The units beyond its stairs add next to nothing to the second."""
    (_, factors, stairs), sums = active, scratch.running_sums
    first_column, running, column_squares = uint64(stairs[start.stair, 1]), float32(0), float32(0)
    for column in range(first_column, end.entry):
        sums[column - first_column] = running = running + factors[column]
        column_squares += factors[column] * factors[column]
    mass = row_squares = float32(0)
    for stair in range(start.stair, end.stair):
        first_row, rows = uint64(stairs[stair, 0]), float32(0)
        for step in range(STAIR):
            rows += factors[first_row + step]
            row_squares += factors[first_row + step] * factors[first_row + step]
        mass += rows * sums[stairs[stair, 2] - first_column - ONE]
    return mass, row_squares * column_squares
