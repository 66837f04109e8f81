"""The robot's tasks behind one set of kernels. A task is its number."""

import math

from ..compiled import kernel
from ..task import Floats
from . import arena, fork
from .robot import STATE_SIZE, Pixels, within_reach

SEARCH, REACH, SEARCH_REACH, LINE, OBSTACLE = range(5)

# The obstacle is missing because it is a test: nothing trains on it.
TRAINED = {
    "vision-search": SEARCH,
    "vision-reach": REACH,
    "vision-search-reach": SEARCH_REACH,
    "vision-line": LINE,
}


@kernel
def start(task: int, state: Floats, draws: Floats) -> None:
    for entry in range(STATE_SIZE):
        state[entry] = 0.0
    if task == LINE:
        fork.start(state, draws)
    elif task == OBSTACLE:
        arena.start(state, draws, 200.0, math.pi)
        arena.place_obstacle(state, draws)
    else:
        arena.start(state, draws, 65.0, math.radians(15) if task == REACH else math.pi)


@kernel
def look(task: int, state: Floats, pixels: Pixels) -> None:
    if task == LINE:
        fork.look(state, pixels)
    else:
        arena.look(state, pixels)


@kernel
def step(task: int, state: Floats, left: float, right: float, shaping: float) -> tuple[float, int]:
    """Move the robot, and return the reward and the event. `shaping` pays for approaching the target."""
    left, right = within_reach(left), within_reach(right)
    if task == LINE:
        return fork.step(state, left, right)
    return arena.step(state, left, right, task != SEARCH, shaping)
