"""How the robot moves, and what all of its tasks share."""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import inlined
from ..task import Floats
from .layout import PIXELS, WHEEL_BASE

Pixels = NDArray[np.float32]

TOP_SPEED = 8.0  # Per step.
MAX_STEPS = 100
SUCCESS_REWARD, FAILURE_REWARD = 0.4, -0.1

# A state is the pose, then entries that each task names for itself.
X, Y, HEADING = range(3)
STATE_SIZE = 8

# All that is random in an episode comes from this many numbers, uniform in [−1, 1].
START_DRAWS = 5

# Each pixel's place across the view, from 1 at the left edge to −1 at the right.
PIXEL_OFFSETS = 1 - (2 * np.arange(PIXELS) + 1) / PIXELS


@inlined
def within_reach(command: float) -> float:
    return min(max(command, -1.0), 1.0)


@inlined
def drive(state: Floats, left: float, right: float) -> None:
    turn = TOP_SPEED * (right - left) / WHEEL_BASE
    advance = TOP_SPEED * (left + right) / 2
    state[X] += advance * math.cos(state[HEADING] + turn / 2)
    state[Y] += advance * math.sin(state[HEADING] + turn / 2)
    state[HEADING] += turn


@inlined
def bearing(state: Floats, x: float, y: float) -> float:
    """How far a point is from dead ahead, in radians, to either side."""
    angle = math.atan2(y - state[Y], x - state[X]) - state[HEADING]
    return abs(angle - math.tau * np.rint(angle / math.tau))
