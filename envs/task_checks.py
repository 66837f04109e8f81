"""What the fields of a user's task must be."""

import inspect
import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from numba.extending import is_jitted

from .task import Dimension, Task

_MOST_STEPS = 1_000_000


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _is_range(pair: Any) -> bool:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    return is_pair and all(map(_is_number, pair)) and pair[0] < pair[1]


def _is_function(value: Any) -> bool:
    return inspect.isfunction(value) or is_jitted(value)


def _dimension_mistakes(dimension: Dimension) -> Iterator[str]:
    name, low, high = dimension.name, dimension.low, dimension.high
    if not (isinstance(name, str) and name.isidentifier()):
        yield f"has the name {name!r}, but a name should be letters, digits and underscores"
    if not (isinstance(low, Real) and isinstance(high, Real) and low < high):
        yield f"gives {name} the range ({low!r}, {high!r}), but it should be two numbers, low < high"
    if dimension.periodic and not _is_range((low, high)):
        yield f"makes {name} periodic, so its range should be finite"
    if dimension.kind not in ("position", "velocity"):
        yield f"gives {name} the kind {dimension.kind!r}, but it should be 'position' or 'velocity'"
    if not _is_number(dimension.start):
        yield f"starts {name} at {dimension.start!r}, but it should be a finite number"


def mistakes(task: Any) -> Iterator[tuple[str, str]]:
    """Each field that is wrong, with what was expected. Only the first is sure to make sense."""
    if isinstance(task, type):
        yield "", f"is a class, but should be an instance, such as ENV = {task.__name__}()"
    if not isinstance(task, Task):
        yield "", f"is a {type(task).__name__}, but should be a critsweep.envs.task.Task or a gymnasium.Env"
    dimensions, ranges = task.dimensions, task.action_ranges
    if not (isinstance(dimensions, tuple | list) and {type(each) for each in dimensions} == {Dimension}):
        yield "dimensions", "should be a tuple of one Dimension or more, such as (Dimension('x', -1, 1),)"
    for dimension in dimensions:
        yield from (("dimensions", mistake) for mistake in _dimension_mistakes(dimension))
    if len({dimension.name for dimension in dimensions}) < len(dimensions):
        yield "dimensions", "should each have a name of their own"

    expectations = {
        "action_ranges": (
            isinstance(ranges, tuple | list) and ranges and all(map(_is_range, ranges)),
            "a finite (low, high) for each action, such as ((-1, 1),)",
        ),
        "dt": (_is_number(task.dt) and task.dt > 0, "a number of seconds above 0"),
        "time_limit": (_is_number(task.time_limit), "a number of seconds"),
        "worst_score": (_is_number(task.worst_score), "a finite number"),
        "step": (_is_function(task.step), "a function"),
        "reset": (task.reset is None or _is_function(task.reset), "a function or None"),
        "hidden": (
            isinstance(task.hidden, int | np.integer) and task.hidden >= 0,
            "a whole number, 0 or more",
        ),
    }
    for field, (holds, expected) in expectations.items():
        if not holds:
            yield field, f"is {getattr(task, field)!r}, but should be {expected}"
    if not 1 <= task.max_steps <= _MOST_STEPS:
        yield "time_limit", f"is {task.time_limit!r}, but should be 1 to {_MOST_STEPS:,} times dt"
