"""From settings to where the units of the grid and of a box lie."""

import math
from typing import NamedTuple

import numpy as np

from ..envs.task import Dimension, Floats, Task
from .lattice import Axis, cells
from .settings import GridSettings, Settings

# The thesis meant these to be the spacing of its 7-and-5 grid, but the rates' is that of six units.
_THESIS_HALF_WIDTHS = np.pi * np.array([1 / 6, 1 / 7, 3 / 35, 1 / 14, 4 / 3, 4 / 3, 4 / 3, 4 / 3])


class Geometry(NamedTuple):
    grid_axes: list[Axis]
    box_axes: list[Axis]
    spacings: Floats
    half_widths: Floats
    """A box reaches so far from its centre: Fl times `size`."""
    periods: Floats
    max_boxes: int


def _grid_axis(dimension: Dimension, grid: GridSettings) -> Axis:
    low, high = grid.range_of(dimension)
    count = grid.count_of(dimension)
    edges = np.linspace(low, high, count + 1)
    if narrowing := grid.narrow.get(dimension.name, 0.0):
        # The inner cells close in on the middle, and the two outer ones take up the room.
        edges[1:-1] += narrowing * ((low + high) / 2 - edges[1:-1])
    return cells(edges, grid.width, dimension.high - dimension.low if dimension.periodic else 0.0)


def find_geometry(task: Task, settings: Settings) -> Geometry:
    grid, boxes = settings.grid, settings.boxes
    grid_axes = [_grid_axis(dimension, grid) for dimension in task.dimensions]
    periods = np.array([axis.period for axis in grid_axes])

    spacings = np.array([axis.widths.mean() / grid.width for axis in grid_axes])
    on_thesis_grid = settings.preset == "thesis" and settings.env == "biped"
    if on_thesis_grid and np.allclose(
        spacings, np.pi * np.array([1 / 6, 1 / 7, 3 / 35, 1 / 14] + [8 / 5] * 4)
    ):
        spacings = _THESIS_HALF_WIDTHS
    half_widths = np.minimum(spacings * boxes.size, np.where(periods > 0, periods / 2, math.inf))
    box_axes = [
        cells(np.linspace(-reach, reach, boxes.count_of(dimension) + 1), grid.width, period)
        for dimension, reach, period in zip(task.dimensions, half_widths, periods, strict=True)
    ]
    return Geometry(grid_axes, box_axes, spacings, half_widths, periods, settings.max_boxes())


def differences(states: Floats, others: Floats, periods: Floats) -> Floats:
    """states − others over the observed dimensions, the short way round where one is periodic."""
    gaps = states[..., : len(periods)] - others[..., : len(periods)]
    wraps = periods > 0
    gaps[..., wraps] -= periods[wraps] * np.rint(gaps[..., wraps] / periods[wraps])
    return gaps
