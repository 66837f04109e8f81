"""Which units of a lattice are active, without visiting them one by one.

A unit's activation is 2^−energy, and its energy is its row's plus its column's. With both listed in rising
order, the units below a limit form a staircase: each row takes a prefix of the columns. Rows go four to a
stair, which gives the loops over units four independent chains of work, and fewer exits to mispredict.

An entry of either list is one integer: a fixed-point energy above a part of the slot. So one addition moves
an entry to a neighbouring knot. Indices are unsigned, since numba checks signed ones for negative values.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, int64, uint32, uint64
from numpy.polynomial import Chebyshev, Polynomial
from numpy.typing import NDArray

from ..envs.compiled import inlined
from ..envs.task import Floats
from .lattice import Lattice
from .vector import Indices, Singles

Unsigned = int | np.uint64
"""numba's range keeps its argument's type, where mypy sees an int."""

STAIR = uint64(4)
ONE = uint64(1)

MOST_ENERGY = 40
"""The limit for a cutoff of 0: far below float32's precision, yet no active unit's trace underflows."""

_SLOT_BITS = 32
_FRACTION_BITS = 23  # As in a float32, whose exponent the whole part becomes.
_LEVEL_SHIFT = _SLOT_BITS + _FRACTION_BITS - 2  # The lists are sorted to a quarter of an octave.
_WEIGHTLESS = (2 * MOST_ENERGY) << (_SLOT_BITS + _FRACTION_BITS)
_EXP2 = Chebyshev.interpolate(np.exp2, 5, [0, 1]).convert(kind=Polynomial)
_EXP2_SERIES = tuple(_EXP2.coef[::-1].astype(np.float32))

Entries = NDArray[np.int64]


class Staircases(NamedTuple):
    """The active units of any number of lattices."""

    rows: Entries
    row_factors: Singles
    columns: Entries
    column_factors: Singles
    spans: Indices
    """Each stair's first column, the one after its last, and its lattice."""
    masses: Floats
    """Each stair's summed activation."""


class Scratch(NamedTuple):
    energies: Singles
    nearest: Indices
    unsorted: Entries
    level_ends: Indices
    running_sums: Floats


class Filled(NamedTuple):
    """How much of a `Staircases` is in use, and the sums of those units' activations and of their squares."""

    stairs: np.uint64
    mass: float
    square_mass: float


def new_staircases(stairs: int, columns: int) -> Staircases:
    rows = stairs * int(STAIR)
    return Staircases(
        rows=np.zeros(rows, np.int64),
        row_factors=np.zeros(rows, np.float32),
        columns=np.zeros(columns, np.int64),
        column_factors=np.zeros(columns, np.float32),
        spans=np.zeros((stairs, 3), np.uint32),
        masses=np.zeros(stairs),
    )


def new_scratch(dimensions: int, knots: int, entries: int) -> Scratch:
    return Scratch(
        energies=np.zeros(knots, np.float32),
        nearest=np.zeros(dimensions, np.uint32),
        unsorted=np.zeros(entries + 1, np.int64),
        level_ends=np.zeros(4 * MOST_ENERGY + 1, np.uint32),
        running_sums=np.zeros((entries + 1, 2)),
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
                nearest, least = uint64(knot), energy
        scratch.nearest[axis] = nearest
        peak += least
    return peak


@inlined
def _as_entry(energy: np.float32) -> np.int64:
    return int64(energy * float32(1 << _FRACTION_BITS)) << _SLOT_BITS


@inlined
def _level(entry: np.int64) -> np.uint64:
    return uint64(entry >> _LEVEL_SHIFT)


@inlined
def _list_entries(lattice: Lattice, axes: range, most_energy: np.float32, scratch: Scratch) -> np.uint64:
    """List each choice of a knot per axis that is within `most_energy` of the best. Return how many."""
    entries, limit = scratch.unsorted, _as_entry(most_energy)
    entries[0], count = 0, ONE
    for axis in axes:
        entries[0] += lattice.offsets[scratch.nearest[axis]]
    for axis in axes:
        nearest, earlier = uint64(scratch.nearest[axis]), count
        for knot in range(uint64(lattice.first_knots[axis]), uint64(lattice.first_knots[axis + ONE])):
            energy = scratch.energies[knot] - scratch.energies[nearest]
            if energy < most_energy and knot != nearest:
                move = _as_entry(energy) + int64(lattice.offsets[knot]) - int64(lattice.offsets[nearest])
                for index in range(earlier):
                    entries[count] = entry = entries[index] + move
                    count += uint64(entry < limit)  # A branch here would be a coin toss.
    return count


@inlined
def _sort(count: np.uint64, levels: np.uint64, scratch: Scratch, into: Entries, first: np.uint64) -> None:
    """Order the listed entries by level, and leave in `level_ends` where each level ends."""
    entries, ends = scratch.unsorted, scratch.level_ends
    for level in range(levels):
        ends[level] = 0
    for index in range(count):
        ends[_level(entries[index])] += 1
    end = first
    for level in range(levels):
        end, ends[level] = end + ends[level], end
    for index in range(count):
        entry = entries[index]
        place = ends[_level(entry)]
        into[place], ends[_level(entry)] = entry, place + 1


@inlined
def append(
    lattice: Lattice,
    index: Unsigned,
    first_slot: int,
    peak_energy: np.float32,
    most_energy: np.float32,
    scratch: Scratch,
    active: Staircases,
    used: tuple[np.uint64, np.uint64],
) -> tuple[np.uint64, np.uint64]:
    """Add the lattice just measured, up to `most_energy` over its peak. Return stairs and columns used."""
    rows, (first_stair, first_column), limit = active.rows, used, _as_entry(most_energy)
    row_axes, levels = uint64(lattice.row_axes), _level(limit) + ONE
    row_count = _list_entries(lattice, range(uint64(0), row_axes), most_energy, scratch)
    _sort(row_count, levels, scratch, rows, first_stair * STAIR)
    column_count = _list_entries(lattice, range(row_axes, uint64(len(lattice.periods))), most_energy, scratch)
    _sort(column_count, levels, scratch, active.columns, first_column)

    last_row = first_stair * STAIR + row_count - ONE
    end_stair, shift = last_row // STAIR + ONE, _as_entry(peak_energy) + first_slot
    # The last stair is filled up with weightless copies of the last row.
    filler = _WEIGHTLESS + int64(uint32(rows[last_row])) + first_slot
    for stair in range(first_stair, end_stair):
        total = int64(0)
        for step in range(STAIR):
            row = stair * STAIR + step
            total += rows[row] if row <= last_row else limit
            rows[row] = rows[row] + shift if row <= last_row else filler
        # The stair ends where its rows' mean energy leaves no more room.
        end = scratch.level_ends[_level(max(limit - (total >> 2), int64(0)))]
        active.spans[stair, 0], active.spans[stair, 1], active.spans[stair, 2] = first_column, end, index
    return end_stair, first_column + column_count


@inlined
def _find_factors(entries: Entries, factors: Singles, count: np.uint64) -> None:
    """2^−energy, in a loop that is vectorised as one over libm's would not be."""
    for index in range(count):
        exponent = np.int32((127 << _FRACTION_BITS) - (entries[index] >> _SLOT_BITS))
        fraction = np.int32(exponent & ((1 << _FRACTION_BITS) - 1))
        power, series = float32(fraction) / float32(1 << _FRACTION_BITS), float32(0)
        for term in _EXP2_SERIES:
            series = series * power + term
        factor = series * np.int32(exponent - fraction).view(np.float32)
        factors[index] = factor if entries[index] < _WEIGHTLESS else float32(0)


@inlined
def weigh(active: Staircases, used: tuple[np.uint64, np.uint64], scratch: Scratch) -> Filled:
    """Turn the listed energies into factors, and sum the activations."""
    (stairs, columns), sums = used, scratch.running_sums
    _find_factors(active.rows, active.row_factors, stairs * STAIR)
    _find_factors(active.columns, active.column_factors, columns)
    total = square_total = 0.0
    for column in range(columns):
        factor = np.float64(active.column_factors[column])
        total, square_total = total + factor, square_total + factor * factor
        sums[column + ONE, 0], sums[column + ONE, 1] = total, square_total

    mass = square_mass = 0.0
    for stair in range(stairs):
        row_total = row_square_total = float32(0)
        for step in range(STAIR):
            row_factor = active.row_factors[stair * STAIR + step]
            row_total, row_square_total = row_total + row_factor, row_square_total + row_factor * row_factor
        first, end = active.spans[stair, 0], active.spans[stair, 1]
        active.masses[stair] = row_total * (sums[end, 0] - sums[first, 0])
        mass += active.masses[stair]
        square_mass += row_square_total * (sums[end, 1] - sums[first, 1])
    return Filled(stairs, mass, square_mass)
