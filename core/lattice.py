"""A tensor-product lattice of Gaussian units. The grid is one, and all boxes share another.

A unit is one knot from each axis. Neighbouring axes are taken together in *bundles*, so that a few vectors
hold every choice of their knots. Such a choice is a *point*, and a unit is one point from each bundle.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..envs.task import Floats
from .energy import LANES
from .vector import Indices, Singles, aligned_zeros

MOST_SLOTS = 2**32

_LINE, _PAGE = 4, 256  # units in a cache line, and in 4 KB
_BUNDLE_POINTS = 16
_NEIGHBOURS = 3  # About so many knots of an axis are active at once.


class Axis(NamedTuple):
    """The knots along one dimension."""

    centres: Floats
    widths: Floats
    period: float
    """0 if the dimension does not wrap."""


class Layout(NamedTuple):
    """Where units lie in memory: the leading bundles pick a row, and the others a column."""

    bundles: list[range]
    vectors: list[int]
    """How many each bundle's points fill."""
    row_bundles: int
    rows: int
    columns: int
    strides: list[int]
    slots: int


class Lattice(NamedTuple):
    """Every bundle's points end to end, as the kernels read them."""

    first_axes: Indices
    first_vectors: Indices
    centres: Singles
    """For each vector of points, one vector for each axis of its bundle."""
    sharpness: Singles
    """A knot's factor is 2^−(sharpness · distance)²; the exponent's size is its energy."""
    padding: Singles
    """0 for a point, and infinite for a lane that only fills a vector."""
    offsets: Indices
    periods: Singles
    row_bundles: int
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


def _bundled(counts: Sequence[int], axes: range) -> list[range]:
    starts = [axes.start]
    for axis in axes[1:]:
        if math.prod(counts[starts[-1] : axis + 1]) > _BUNDLE_POINTS:
            starts.append(axis)
    return [range(*ends) for ends in itertools.pairwise([*starts, axes.stop])]


def layout(counts: Sequence[int]) -> Layout:
    # The fewest entries are listed when both sides have equally many active. Longer rows make longer loops.
    active = [min(count, _NEIGHBOURS) for count in counts]
    row_axes = max(
        split for split in range(len(counts)) if math.prod(active[:split]) ** 2 <= math.prod(active)
    )
    of_rows = _bundled(counts, range(row_axes))
    bundles = of_rows + _bundled(counts, range(row_axes, len(counts)))
    strides = [1]
    for count in reversed(counts):
        strides.insert(0, _padded(strides[0] * count))
    return Layout(
        bundles=bundles,
        vectors=[-(-math.prod(counts[axis] for axis in bundle) // LANES) for bundle in bundles],
        row_bundles=len(of_rows),
        rows=math.prod(counts[:row_axes]),
        columns=math.prod(counts[row_axes:]),
        strides=strides[1:],
        slots=strides[0],
    )


def sharpness_of(axis: Axis) -> Floats:
    return math.sqrt(math.log2(math.e) / 2) / axis.widths


def _knots(counts: Sequence[int]) -> Indices:
    """Axis by choice: every choice of one knot from each axis."""
    return np.indices(counts, np.uint32).reshape(len(counts), math.prod(counts))


def _aligned(vectors: Sequence[Floats]) -> Singles:
    array = aligned_zeros(len(vectors) * LANES)
    array[:] = np.ravel(vectors)
    return array


def build_lattice(axes: Sequence[Axis]) -> Lattice:
    counts = [len(axis.centres) for axis in axes]
    shape, sharpness_by_axis = layout(counts), [sharpness_of(axis) for axis in axes]
    centres, sharpness, padding, offsets = [], [], [], []
    for bundle, vectors in zip(shape.bundles, shape.vectors, strict=True):
        knots = _knots([counts[axis] for axis in bundle])
        for points in np.arange(vectors * LANES).reshape(vectors, LANES):
            theirs = knots.take(points, axis=1, mode="clip")
            centres += [axes[axis].centres[each] for axis, each in zip(bundle, theirs, strict=True)]
            sharpness += [sharpness_by_axis[axis][each] for axis, each in zip(bundle, theirs, strict=True)]
            padding.append(np.where(points < knots.shape[1], 0, np.inf))
            offsets.append(np.array(shape.strides)[bundle] @ theirs)
    return Lattice(
        first_axes=np.array([*(bundle.start for bundle in shape.bundles), len(axes)], np.uint32),
        first_vectors=np.cumsum([0, *shape.vectors]).astype(np.uint32),
        centres=_aligned(centres),
        sharpness=_aligned(sharpness),
        padding=_aligned(padding),
        offsets=np.concatenate(offsets).astype(np.uint32),
        periods=np.array([axis.period for axis in axes], np.float32),
        row_bundles=shape.row_bundles,
        slots=shape.slots,
    )


def list_units(axes: Sequence[Axis]) -> tuple[Indices, Floats]:
    """Every unit's slot and centre."""
    counts = [len(axis.centres) for axis in axes]
    knots = _knots(counts)
    centres = np.column_stack([axis.centres[each] for axis, each in zip(axes, knots, strict=True)])
    return np.array(layout(counts).strides, np.uint32) @ knots, centres
