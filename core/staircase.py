"""Which units of a lattice are active, without visiting them one by one.

A unit's activation is its row's factor times its column's. With both listed in falling order, the units above
a threshold form a staircase: each row takes a prefix of the columns. Rows go four to a stair, which gives the
loops over units four independent chains of work and a quarter of the mispredicted exits.

Indices are unsigned throughout, since numba checks signed ones for negative values.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from ..envs.compiled import inlined
from ..envs.task import Floats
from .lattice import Lattice
from .vector import Indices, Singles

STAIR = uint64(4)
ONE = uint64(1)

_LEVELS = 32
_BITS_OF_ONE = 0x3F800000
_HALF_OCTAVE_BITS = 22


class Entries(NamedTuple):
    """Rows or columns: each one's factor, and its part of a unit's slot."""

    factors: Singles
    offsets: Indices


class Staircases(NamedTuple):
    """The active units of any number of lattices."""

    rows: Entries
    columns: Entries
    spans: Indices
    """Each stair's first column, and the one after its last."""


class Scratch(NamedTuple):
    energies: Singles
    nearest: Indices
    unsorted: Entries
    level_ends: Indices
    running_sums: Singles


class Filled(NamedTuple):
    """How much of a `Staircases` is in use, and the sums of those units' activations and of their squares."""

    stairs: np.uint64
    columns: np.uint64
    mass: np.float32
    square_mass: np.float32


def _entries(capacity: int) -> Entries:
    # The list is written one past its end before an entry is judged.
    return Entries(np.zeros(capacity + 1, np.float32), np.zeros(capacity + 1, np.uint32))


def new_staircases(stairs: int, columns: int) -> Staircases:
    return Staircases(_entries(stairs * int(STAIR)), _entries(columns), np.zeros((stairs, 2), np.uint32))


def new_scratch(dimensions: int, knots: int, entries: int) -> Scratch:
    return Scratch(
        energies=np.zeros(knots, np.float32),
        nearest=np.zeros(dimensions, np.uint32),
        unsorted=_entries(entries),
        level_ends=np.zeros(_LEVELS, np.uint32),
        running_sums=np.zeros((entries, 2), np.float32),
    )


@inlined
def wrapped(distance: np.float32, period: np.float32) -> np.float32:
    return distance - period * np.rint(distance / period) if period > 0 else distance


@inlined
def measure(lattice: Lattice, origin: Singles, state: Floats, scratch: Scratch) -> np.float32:
    """Note every knot's energy and each axis's nearest knot. Return the strongest unit's energy."""
    peak = float32(0)
    for axis in range(uint64(len(lattice.periods))):
        position, period = float32(state[axis]) - origin[axis], lattice.periods[axis]
        nearest, least = uint64(lattice.first_knots[axis]), float32(np.inf)
        for knot in range(nearest, uint64(lattice.first_knots[axis + ONE])):
            reach = wrapped(position - lattice.centres[knot], period) * lattice.sharpness[knot]
            scratch.energies[knot] = energy = reach * reach
            if energy < least:
                nearest, least = knot, energy
        scratch.nearest[axis] = nearest
        peak += least
    return peak


@inlined
def _level(factor: np.float32) -> np.uint64:
    """Half-octaves below 1, read off the float's leading bits."""
    return uint64(
        min(max(_BITS_OF_ONE - float32(factor).view(np.int32), 0) >> _HALF_OCTAVE_BITS, _LEVELS - 1)
    )


@inlined
def _list_products(
    lattice: Lattice, first_axis: int, end_axis: int, least: np.float32, scratch: Scratch
) -> np.uint64:
    """List the products of one knot per axis that reach `least`, the strongest being 1. Return how many."""
    factors, offsets = scratch.unsorted
    factors[0], offsets[0], count = 1, 0, ONE
    for axis in range(uint64(first_axis), uint64(end_axis)):
        offsets[0] += lattice.offsets[scratch.nearest[axis]]
    most_energy = -np.log2(least)
    for axis in range(uint64(first_axis), uint64(end_axis)):
        nearest, earlier = uint64(scratch.nearest[axis]), count
        for knot in range(uint64(lattice.first_knots[axis]), uint64(lattice.first_knots[axis + ONE])):
            energy = scratch.energies[knot] - scratch.energies[nearest]
            if energy <= most_energy and knot != nearest:
                knot_factor, shift = np.exp2(-energy), lattice.offsets[knot] - lattice.offsets[nearest]
                for entry in range(earlier):
                    factors[count] = product = factors[entry] * knot_factor
                    offsets[count] = offsets[entry] + shift
                    count += uint64(product >= least)  # A branch here would be a coin toss.
    return count


@inlined
def _sort(count: np.uint64, least: np.float32, scratch: Scratch, into: Entries, first: np.uint64) -> None:
    """Order the listed products by level, and leave in `level_ends` where each level ends."""
    factors, offsets = scratch.unsorted
    ends = scratch.level_ends
    for level in range(_LEVELS):
        ends[level] = 0
    for entry in range(count):
        ends[_level(factors[entry])] += 1
    end = first
    for level in range(_level(least) + ONE):
        end, ends[level] = end + ends[level], end
    for entry in range(count):
        level = _level(factors[entry])
        place = ends[level]
        ends[level] = place + 1
        into.factors[place], into.offsets[place] = factors[entry], offsets[entry]


@inlined
def append(
    lattice: Lattice,
    first_slot: int,
    peak: np.float32,
    threshold: np.float32,
    scratch: Scratch,
    active: Staircases,
    filled: Filled,
) -> Filled:
    """Add all units that reach `threshold` of the lattice just measured, whose strongest unit has `peak`."""
    rows, columns, spans = active
    least = min(threshold / peak, float32(1))
    first_row = filled.stairs * STAIR
    row_count = _list_products(lattice, 0, lattice.row_axes, least, scratch)
    _sort(row_count, least, scratch, rows, first_row)
    column_count = _list_products(lattice, lattice.row_axes, len(lattice.periods), least, scratch)
    _sort(column_count, least, scratch, columns, filled.columns)

    total = square_total = float32(0)
    for column in range(column_count):
        factor = columns.factors[filled.columns + column]
        total, square_total = total + factor, square_total + factor * factor
        scratch.running_sums[column, 0], scratch.running_sums[column, 1] = total, square_total

    # The last stair is filled up with weightless copies of the last row.
    end_row = first_row + row_count
    end_stair = (end_row + STAIR - ONE) // STAIR
    for row in range(end_row, end_stair * STAIR):
        rows.factors[row], rows.offsets[row] = 0, rows.offsets[end_row - ONE]

    mass, square_mass = filled.mass, filled.square_mass
    for stair in range(filled.stairs, end_stair):
        strongest = total = square_total = float32(0)
        for step in range(STAIR):
            row = stair * STAIR + step
            strongest = max(strongest, rows.factors[row])
            rows.factors[row] = factor = rows.factors[row] * peak
            rows.offsets[row] += first_slot
            total, square_total = total + factor, square_total + factor * factor
        end = scratch.level_ends[min(_level(least / strongest), _level(least))]
        spans[stair, 0], spans[stair, 1] = filled.columns, end
        mass += total * scratch.running_sums[end - filled.columns - ONE, 0]
        square_mass += square_total * scratch.running_sums[end - filled.columns - ONE, 1]
    return Filled(end_stair, filled.columns + column_count, mass, square_mass)
