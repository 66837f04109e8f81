"""The normalised Gaussian basis: a grid and its boxes, and which of their units a state activates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from ..envs.compiled import inlined
from ..envs.task import Floats
from .lattice import Axis, Lattice, build_lattice, layout
from .staircase import (
    ONE,
    STAIR,
    Filled,
    Scratch,
    Staircases,
    append,
    measure,
    new_scratch,
    new_staircases,
    weigh,
    wrapped,
)
from .vector import Indices, Singles


class Basis(NamedTuple):
    """Lattice 0 is the grid; the boxes follow it, here and among the slots."""

    grid: Lattice
    box: Lattice
    origins: Singles
    """Dimension by lattice, so that all boxes are tested at once."""
    box_count: Indices
    cutoff_energy: np.float32
    peak_energies: Singles
    scratch: Scratch


def build_basis(
    grid_axes: Sequence[Axis], box_axes: Sequence[Axis], max_boxes: int, cutoff: float
) -> tuple[Basis, Staircases, Staircases]:
    """A basis with no box placed yet, and room for the active units of two states."""
    grid, box = build_lattice(grid_axes), build_lattice(box_axes)
    grid_shape, box_shape = (layout(np.diff(each.first_knots).tolist()) for each in (grid, box))
    columns = grid_shape.columns + max_boxes * box_shape.columns
    basis = Basis(
        grid=grid,
        box=box,
        origins=np.zeros((len(grid_axes), 1 + max_boxes), np.float32),
        box_count=np.zeros(1, np.uint32),
        cutoff_energy=float32(-np.log2(cutoff)),
        peak_energies=np.zeros(1 + max_boxes, np.float32),
        scratch=new_scratch(
            len(grid_axes),
            knots=max(len(grid.centres), len(box.centres)),
            entries=max(grid_shape.rows, box_shape.rows, columns),
        ),
    )
    stairs = grid_shape.rows // int(STAIR) + 1 + max_boxes * (box_shape.rows // int(STAIR) + 1)
    return basis, new_staircases(stairs, columns), new_staircases(stairs, columns)


@inlined
def _screen_boxes(basis: Basis, state: Floats, lattices: np.uint64) -> np.float32:
    """Note the energy of each box's strongest unit, and return the least. Boxes are evenly spaced."""
    box, energies = basis.box, basis.peak_energies
    for index in range(ONE, lattices):
        energies[index] = 0
    for axis in range(uint64(len(box.periods))):
        first, last = box.first_knots[axis], box.first_knots[axis + ONE] - ONE
        low, high, sharpness = box.centres[first], box.centres[last], box.sharpness[first]
        spacing = box.centres[first + ONE] - low if last > first else float32(1)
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
def activate(basis: Basis, state: Floats, active: Staircases) -> Filled:
    """List the units whose activation is about `cutoff` times the strongest one's, or more.

    Activations are relative to that strongest unit, so their sum cannot vanish far outside the grid.
    """
    grid, box, scratch, limit = basis.grid, basis.box, basis.scratch, basis.cutoff_energy
    lattices = basis.box_count[0] + ONE
    least = grid_energy = measure(grid, basis.origins[:, 0], state, scratch)
    if lattices > ONE:
        least = min(least, _screen_boxes(basis, state, lattices))

    used, peak = (uint64(0), uint64(0)), grid_energy - least
    if peak <= limit:
        used = append(grid, uint64(0), 0, peak, limit - peak, scratch, active, used)
    for index in range(ONE, lattices):
        if basis.peak_energies[index] - least <= limit:
            peak = measure(box, basis.origins[:, index], state, scratch) - least
            peak = min(max(peak, float32(0)), limit)  # The screen rounds differently.
            first_slot = grid.slots + (int(index) - 1) * box.slots
            used = append(box, index, first_slot, peak, limit - peak, scratch, active, used)
    return weigh(active, used, scratch)
