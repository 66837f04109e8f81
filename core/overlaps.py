"""Σ a · a′ between the latest state and each recent one.

Units are separable, so for each lattice it is a product of one short sum per bundle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from ..envs.compiled import inlined
from .basis import Basis, Sizes, first_of
from .energy import LANES, ONE, SLOT_BITS, Unsigned, to_factors
from .points import count_bundles
from .vector import Singles, aligned_zeros, load, splat, store

STEPS_PER_BLOCK = 32
"""Recent steps lie in a ring of blocks, and a block is one vector."""
BLOCK = uint64(STEPS_PER_BLOCK)

_TINY = 1e-20  # Keeps products above the subnormal numbers, which some CPUs are very slow at.


class Overlaps(NamedTuple):
    with_latest: Singles
    latest_factors: Singles
    """Of the basis's chosen points. Each lattice's first bundle carries its strength."""
    factors: Singles
    """Block by point of every lattice by step."""
    has_lattice: NDArray[np.bool_]
    """Block by lattice. Where it is false, `factors` are stale."""


def new_overlaps(sizes: Sizes, blocks: int) -> Overlaps:
    return Overlaps(
        aligned_zeros(blocks * STEPS_PER_BLOCK),
        aligned_zeros(sizes.points + LANES),
        aligned_zeros(blocks, sizes.points, STEPS_PER_BLOCK),
        np.zeros((blocks, sizes.lattices), np.bool_),
    )


@inlined
def in_block(values: Singles, block: Unsigned) -> Any:
    return load(values, block, STEPS_PER_BLOCK)


@inlined
def _first_point(basis: Basis, lattice: Unsigned) -> np.uint64:
    return first_of(lattice, len(basis.grid.offsets), len(basis.box.offsets))


@inlined
def _bundles(basis: Basis, place: Unsigned) -> tuple[np.uint64, np.uint64]:
    """Where an active lattice's start and end among the chosen ones."""
    first = basis.box if basis.active.lattices[0] else basis.grid
    in_first, in_box = count_bundles(first), count_bundles(basis.box)
    return first_of(place, in_first, in_box), first_of(place + ONE, in_first, in_box)


@inlined
def _find_factors(factors: Singles, basis: Basis, lattices: np.uint64) -> None:
    (_, entries, starts), energies, end = basis.active.chosen, factors.view(np.int32), uint64(0)
    for place in range(lattices):
        first_bundle, end_bundle = _bundles(basis, place)
        peak, end = basis.active.peaks[place], uint64(starts[end_bundle])
        for entry in range(uint64(starts[first_bundle]), end):
            energies[entry] = (entries[entry] >> SLOT_BITS) + peak * (entry < starts[first_bundle + ONE])
    to_factors(factors, uint64(0), end)


@inlined
def note_state(overlaps: Overlaps, basis: Basis, lattices: np.uint64, step: np.uint64) -> None:
    """Keep the factors of the state just activated, at that place in the ring."""
    (points, _, starts), block, lane = basis.active.chosen, step // BLOCK, step % BLOCK
    _find_factors(overlaps.latest_factors, basis, lattices)
    if lane == 0:
        for stale in range(basis.box_count[0] + ONE):
            overlaps.has_lattice[block, stale] = False
    for place in range(lattices):
        lattice, (first_bundle, end_bundle) = uint64(basis.active.lattices[place]), _bundles(basis, place)
        first_point = _first_point(basis, lattice)
        if not overlaps.has_lattice[block, lattice]:
            overlaps.has_lattice[block, lattice] = True
            for point in range(first_point, _first_point(basis, lattice + ONE)):
                store(overlaps.factors[block], point, splat(0, STEPS_PER_BLOCK))
        for entry in range(uint64(starts[first_bundle]), uint64(starts[end_bundle])):
            overlaps.factors[block, first_point + points[entry], lane] = overlaps.latest_factors[entry]


@inlined
def find_overlaps(overlaps: Overlaps, basis: Basis, lattices: np.uint64, blocks: np.uint64) -> None:
    points, _, starts = basis.active.chosen
    for block in range(blocks):
        overlap = splat(0, STEPS_PER_BLOCK)
        for place in range(lattices):
            lattice, (first_bundle, end_bundle) = uint64(basis.active.lattices[place]), _bundles(basis, place)
            if not overlaps.has_lattice[block, lattice]:
                continue
            kept, product = overlaps.factors[block, _first_point(basis, lattice)], splat(1, STEPS_PER_BLOCK)
            for bundle in range(first_bundle, end_bundle):
                total = splat(0, STEPS_PER_BLOCK)
                for entry in range(uint64(starts[bundle]), uint64(starts[bundle + ONE])):
                    total += overlaps.latest_factors[entry] * in_block(kept, points[entry])
                product = product * total + _TINY
            overlap += product
        store(overlaps.with_latest, block, overlap)
