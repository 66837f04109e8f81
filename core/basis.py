"""The normalised Gaussian basis: a grid and its boxes, and which of their units a state activates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64
from numpy.typing import NDArray

from ..envs.compiled import inlined
from ..envs.task import Floats
from .energy import LANES, MOST_ENERGY, ONE, Unsigned, fixed, to_factors
from .lattice import Axis, Lattice, build_lattice, layout, sharpness_of
from .points import Chosen, Measured, choose, measure, new_chosen, wrapped
from .staircase import Mark, Scratch, Staircases, append, new_scratch, room_for, weigh
from .vector import Indices, Singles, aligned_zeros


class Active(NamedTuple):
    """The lattices that have any active unit at the latest state."""

    lattices: Indices
    peaks: NDArray[np.int64]
    """The energy of each one's strongest unit, over the strongest of all."""
    ends: NDArray[np.uint64]
    """Each one's `Mark`."""
    masses: Singles
    chosen: Chosen


class Basis(NamedTuple):
    """Lattice 0 is the grid; the boxes follow it, here and among the slots."""

    grid: Lattice
    box: Lattice
    box_knots: Singles
    """For each axis of a box: its first and last knot, their spacing and their sharpness."""
    origins: Singles
    """Dimension by lattice, so that all boxes are tested at once."""
    box_count: Indices
    cutoff_energy: np.float32
    peak_energies: Singles
    measured: Measured
    scratch: Scratch
    active: Active


class Activation(NamedTuple):
    end: Mark
    lattices: np.uint64
    mass: float
    """Σa"""
    square_mass: float


class Sizes(NamedTuple):
    """Of the grid and all boxes together."""

    slots: int
    points: int
    bundles: int
    entries: int
    stairs: int
    lattices: int


def count_sizes(grid_counts: Sequence[int], box_counts: Sequence[int], max_boxes: int) -> Sizes:
    def of_lattice(counts: Sequence[int]) -> Sizes:
        shape = layout(counts)
        entries, stairs = room_for(shape.rows, shape.columns)
        return Sizes(shape.slots, sum(shape.vectors) * LANES, len(shape.bundles), entries, stairs, 1)

    pairs = zip(of_lattice(grid_counts), of_lattice(box_counts), strict=True)
    return Sizes(*(of_grid + max_boxes * of_box for of_grid, of_box in pairs))


def _even_knots(axis: Axis) -> tuple[float, ...]:
    low, high, gaps = axis.centres[0], axis.centres[-1], len(axis.centres) - 1
    return low, high, (high - low) / gaps if gaps else 1, sharpness_of(axis)[0]


def build_basis(grid_axes: Sequence[Axis], box_axes: Sequence[Axis], sizes: Sizes, cutoff: float) -> Basis:
    """With no box placed yet."""
    return Basis(
        grid=build_lattice(grid_axes),
        box=build_lattice(box_axes),
        box_knots=np.array([_even_knots(axis) for axis in box_axes], np.float32),
        origins=np.zeros((len(grid_axes), sizes.lattices), np.float32),
        box_count=np.zeros(1, np.uint32),
        cutoff_energy=float32(-np.log2(max(cutoff, 2.0**-MOST_ENERGY))),
        peak_energies=np.zeros(sizes.lattices, np.float32),
        measured=Measured(aligned_zeros(sizes.points), np.zeros(sizes.bundles, np.float32)),
        scratch=new_scratch(sizes.entries),
        active=Active(
            lattices=np.zeros(sizes.lattices, np.uint32),
            peaks=np.zeros(sizes.lattices, np.int64),
            ends=np.zeros((sizes.lattices, 2), np.uint64),
            masses=np.zeros(sizes.lattices, np.float32),
            chosen=new_chosen(sizes.points, sizes.bundles),
        ),
    )


@inlined
def first_of(lattice: Unsigned, in_grid: Unsigned, in_box: Unsigned) -> np.uint64:
    """Where a lattice's slots or points start, if all lattices' lie end to end."""
    return uint64(in_grid) + (lattice - ONE) * uint64(in_box) if lattice else uint64(0)


@inlined
def _screen_boxes(basis: Basis, state: Floats, lattices: np.uint64) -> np.float32:
    """Note the energy of each box's strongest unit, and return the least. Boxes are evenly spaced."""
    box, energies = basis.box, basis.peak_energies
    for index in range(ONE, lattices):
        energies[index] = 0
    for axis in range(uint64(len(box.periods))):
        knots = basis.box_knots[axis]
        low, high, spacing, sharpness = knots[0], knots[1], knots[2], knots[3]
        position, period = float32(state[axis]), box.periods[axis]
        for index in range(ONE, lattices):
            distance = wrapped(position - basis.origins[axis, index], period)
            nearest = min(max(low + spacing * np.rint((distance - low) / spacing), low), high)
            reach = (distance - nearest) * sharpness
            energies[index] += reach * reach
    least = float32(np.inf)
    for index in range(ONE, lattices):
        least = min(least, energies[index])
    return least


@inlined
def _find_active(basis: Basis, state: Floats) -> tuple[np.uint64, np.float32]:
    """List the active lattices, with the grid left measured. Return how many, and the least energy."""
    lattices, count = basis.box_count[0] + ONE, uint64(0)
    least = basis.peak_energies[0] = measure(basis.grid, basis.origins[:, 0], state, basis.measured)
    if lattices > ONE:
        least = min(least, _screen_boxes(basis, state, lattices))
    for index in range(lattices):
        basis.active.lattices[count] = index
        count += uint64(basis.peak_energies[index] - least < basis.cutoff_energy)
    return count, least


@inlined
def activate(basis: Basis, state: Floats, into: Staircases, start: Mark) -> Activation:
    """List the units whose activation is about `cutoff` times the strongest one's, or more.

    Activations are relative to that strongest unit, so their sum cannot vanish far outside the grid.
    """
    grid, box, (lattices, peaks, ends, masses, chosen) = basis.grid, basis.box, basis.active
    count, least = _find_active(basis, state)
    end, first_bundle = start, uint64(0)
    for place in range(count):
        index = uint64(lattices[place])
        if index:
            measure(box, basis.origins[:, index], state, basis.measured)
        lattice, peak = box if index else grid, basis.peak_energies[index] - least
        peaks[place], limit = fixed(peak), basis.cutoff_energy - peak
        end_bundle = choose(lattice, basis.measured, limit, chosen, first_bundle)
        sides = first_bundle, first_bundle + uint64(lattice.row_bundles), end_bundle
        first_slot = first_of(index, grid.slots, box.slots)
        end = append(chosen, sides, first_slot, peaks[place], fixed(limit), basis.scratch, into, end)
        (ends[place, 0], ends[place, 1]), first_bundle = end, end_bundle

    to_factors(into.factors, start.entry, end.entry)
    mass = square_mass = 0.0
    for place in range(count):
        end = Mark(ends[place, 0], ends[place, 1])
        masses[place], squares = weigh(into, start, end, basis.scratch)
        start, mass, square_mass = end, mass + masses[place], square_mass + float(squares)
    return Activation(end, count, mass, square_mass)
