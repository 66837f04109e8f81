"""A state against each bundle of a lattice: which of its points are active."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import float32, uint64
from numpy.typing import NDArray

from ..envs.compiled import inlined
from ..envs.task import Floats
from .energy import LANES, ONE, SLOT_BITS, Unsigned, fixed
from .lattice import Lattice
from .vector import Indices, Singles, lanes_below, least_lane, lesser, load, rounded, splat, store

_LANES = uint64(LANES)
_VECTORS_PER_MASK = uint64(64 // LANES)


class Measured(NamedTuple):
    """Of the lattice last measured."""

    energies: Singles
    """Each point's."""
    least: Singles
    """Each bundle's."""


class Chosen(NamedTuple):
    """The active points of each bundle of each active lattice."""

    points: Indices
    entries: NDArray[np.int64]
    """A point's energy over its bundle's least, above its part of the slot."""
    starts: Indices


def new_chosen(points: int, bundles: int) -> Chosen:
    return Chosen(np.zeros(points, np.uint32), np.zeros(points, np.int64), np.zeros(bundles + 1, np.uint32))


@inlined
def _vectors(lattice: Lattice, bundle: Unsigned) -> tuple[np.uint64, np.uint64]:
    return uint64(lattice.first_vectors[bundle]), uint64(lattice.first_vectors[bundle + ONE])


@inlined
def count_bundles(lattice: Lattice) -> np.uint64:
    return uint64(len(lattice.first_axes)) - ONE


@inlined
def wrapped(distance: Any, period: Any) -> Any:
    return distance - period * rounded(distance * (float32(1) / period)) if period > 0 else distance


@inlined
def measure(lattice: Lattice, origin: Singles, state: Floats, measured: Measured) -> np.float32:
    """Note every point's energy, and return the strongest unit's."""
    peak, knots = float32(0), uint64(0)
    for bundle in range(count_bundles(lattice)):
        axes = range(uint64(lattice.first_axes[bundle]), uint64(lattice.first_axes[bundle + ONE]))
        least = splat(np.inf, LANES)
        for vector in range(*_vectors(lattice, bundle)):
            energies = load(lattice.padding, vector, LANES)
            for axis in axes:
                distances = float32(state[axis]) - origin[axis] - load(lattice.centres, knots, LANES)
                reaches = wrapped(distances, lattice.periods[axis]) * load(lattice.sharpness, knots, LANES)
                energies += reaches * reaches
                knots += ONE
            store(measured.energies, vector, energies)
            least = lesser(energies, least)
        measured.least[bundle] = least_lane(least)
        peak += measured.least[bundle]
    return peak


@inlined
def choose(
    lattice: Lattice, measured: Measured, limit: np.float32, chosen: Chosen, first_bundle: np.uint64
) -> np.uint64:
    """Append the points just measured that are within `limit` of their bundle's least. Return the new end."""
    energies, end = measured.energies, uint64(chosen.starts[first_bundle])
    for bundle in range(count_bundles(lattice)):
        least, (vector, end_vector) = measured.least[bundle], _vectors(lattice, bundle)
        while vector < end_vector:
            mask = uint64(0)
            for step in range(min(end_vector - vector, _VECTORS_PER_MASK)):
                mask |= lanes_below(load(energies, vector + step, LANES) - least, limit) << step * _LANES
            while mask:
                chosen.points[end] = point = vector * _LANES + trailing_zeros(mask)
                chosen.entries[end] = (fixed(energies[point] - least) << SLOT_BITS) + lattice.offsets[point]
                end, mask = end + ONE, mask & (mask - ONE)
            vector += _VECTORS_PER_MASK
        chosen.starts[first_bundle + bundle + ONE] = end
    return first_bundle + count_bundles(lattice)
