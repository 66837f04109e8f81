"""A tensor-product lattice of Gaussian units. The grid is one, and all boxes share another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..envs.task import Floats
from .vector import Indices, Singles

MOST_SLOTS = 2**32

_LINE, _PAGE = 2, 128  # units in a cache line, and in 4 KB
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
    strides: list[int]
    slots: int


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


def _padded(stride: int) -> int:
    """A long stride as a prime number of cache lines, so that neighbours fall in different cache sets."""
    if not _PAGE // 2 <= stride < MOST_SLOTS:
        return stride
    lines = -(-stride // _LINE)
    while any(lines % divisor == 0 for divisor in range(2, math.isqrt(lines) + 1)):
        lines += 1
    return lines * _LINE


def layout(counts: Sequence[int]) -> Layout:
    # The fewest entries are listed when both sides have equally many active. Longer rows make longer loops.
    active = [min(count, _NEIGHBOURS) for count in counts]
    row_axes = max(
        split for split in range(len(counts)) if math.prod(active[:split]) ** 2 <= math.prod(active)
    )
    strides = [1]
    for count in reversed(counts):
        strides.insert(0, _padded(strides[0] * count))
    return Layout(
        row_axes, math.prod(counts[:row_axes]), math.prod(counts[row_axes:]), strides[1:], strides[0]
    )


def build_lattice(axes: Sequence[Axis]) -> Lattice:
    counts = [len(axis.centres) for axis in axes]
    shape = layout(counts)
    offsets = [np.arange(count) * stride for count, stride in zip(counts, shape.strides, strict=True)]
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
    knots = np.indices(np.diff(first_knots).tolist()).reshape(len(lattice.periods), -1).T + first_knots[:-1]
    return lattice.offsets[knots].sum(axis=1, dtype=np.uint32), lattice.centres[knots].astype(float)
