"""A tensor-product lattice of Gaussian units. The grid is one, and all boxes share another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..envs.task import Floats
from .vector import Indices, Singles

_NEIGHBOURS = 3  # About so many knots of an axis are active at once.


class Axis(NamedTuple):
    """The knots along one dimension. A unit is one knot from each axis."""

    centres: Floats
    widths: Floats
    period: float
    """0 if the dimension does not wrap."""


class Layout(NamedTuple):
    """Where units lie in memory: the leading axes pick a row, and the others a column."""

    row_axes: int
    rows: int
    columns: int
    row_length: int

    @property
    def slots(self) -> int:
        return self.rows * self.row_length


class Lattice(NamedTuple):
    """Every axis's knots end to end, as the kernels read them."""

    first_knots: Indices
    centres: Singles
    sharpness: Singles
    """A knot's factor is 2^−(sharpness · distance)²; the exponent's size is its energy."""
    offsets: Indices
    periods: Singles
    row_axes: int
    slots: int


def cells(edges: Floats, width: float, period: float) -> Axis:
    """A knot in the middle of each cell."""
    return Axis((edges[:-1] + edges[1:]) / 2, width * np.diff(edges), period)


def layout(counts: Sequence[int]) -> Layout:
    # The fewest entries are listed when both sides have equally many active. Longer rows make longer loops.
    active = [min(count, _NEIGHBOURS) for count in counts]
    row_axes = max(
        split for split in range(len(counts)) if math.prod(active[:split]) ** 2 <= math.prod(active)
    )
    columns = math.prod(counts[row_axes:])
    # Rows that lie a power of two apart would compete for the same few cache sets.
    padding = 2 if columns % 32 == 0 else 0
    return Layout(row_axes, math.prod(counts[:row_axes]), columns, columns + padding)


def build_lattice(axes: Sequence[Axis]) -> Lattice:
    counts = [len(axis.centres) for axis in axes]
    shape = layout(counts)
    strides = [
        math.prod(counts[index + 1 : shape.row_axes]) * shape.row_length
        if index < shape.row_axes
        else math.prod(counts[index + 1 :])
        for index in range(len(axes))
    ]
    offsets = [np.arange(count) * stride for count, stride in zip(counts, strides, strict=True)]
    return Lattice(
        first_knots=np.cumsum([0, *counts]).astype(np.uint32),
        centres=np.concatenate([axis.centres for axis in axes]).astype(np.float32),
        sharpness=(math.sqrt(math.log2(math.e) / 2) / np.concatenate([axis.widths for axis in axes])).astype(
            np.float32
        ),
        offsets=np.concatenate(offsets).astype(np.uint32),
        periods=np.array([axis.period for axis in axes], np.float32),
        row_axes=shape.row_axes,
        slots=shape.slots,
    )


def list_units(lattice: Lattice) -> tuple[Indices, Floats]:
    """Every unit's slot and centre."""
    first_knots = lattice.first_knots.astype(int)
    knots = np.indices(np.diff(first_knots)).reshape(len(lattice.periods), -1).T + first_knots[:-1]
    return lattice.offsets[knots].sum(axis=1, dtype=np.uint32), lattice.centres[knots].astype(float)
