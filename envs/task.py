"""The contract between a continuous-control task and the actor-critic."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# What a step reports. After a setback the episode goes on, but detection treats that moment as its failure.
GOING, FAILED, SUCCEEDED, SETBACK = range(4)
TRUNCATED = 4
"""A Gymnasium environment's own time-out, which may come before the task's limit."""


@dataclass(frozen=True)
class Dimension:
    """One observed quantity, and the range that a grid covers by default."""

    name: str
    low: float
    high: float
    kind: Literal["position", "velocity"] = "position"
    unit: str = ""
    start: float = 0.0
    periodic: bool = False
    compared: bool = True
    """Whether detection looks at it when it compares two episodes."""


@dataclass(frozen=True)
class Task:
    """A task as two numba functions over a state: the observation, then `hidden` entries of its own.

    `step(state, action)` advances the state in place by `dt` and returns (reward, score gained, event).
    `reset(state)` gets the starting observation followed by zeros, and completes or changes it in place.
    Both may draw from `np.random`, which is seeded for each episode.
    """

    dimensions: tuple[Dimension, ...]
    action_ranges: tuple[tuple[float, float], ...]
    dt: float
    time_limit: float
    worst_score: float
    step: Callable[[Floats, Floats], tuple[float, float, int]]
    reset: Callable[[Floats], None] | None = None
    hidden: int = 0
    score_label: str = "score"
    restartable: bool = True
    """Whether the state holds everything, so that an episode can begin from a copy of an earlier one."""

    @property
    def max_steps(self) -> int:
        return round(self.time_limit / self.dt)

    def blank_state(self) -> Floats:
        """The state that `reset` is given."""
        return np.array([dimension.start for dimension in self.dimensions] + [0.0] * self.hidden, dtype=float)
