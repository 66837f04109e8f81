"""A line on the floor that forks. The right branch is on the side that the robot came from.

Points are mirrored by that side, so that the approach and the right branch always have y > 0.
"""

import math

from ..compiled import inlined
from ..task import FAILED, GOING, SUCCEEDED, Floats
from .layout import ANGLE, ARM, COS, HALF_STRIP, HALF_WIDTH, LOOK_AHEAD, PIXELS, SIN, STEM
from .robot import (
    FAILURE_REWARD,
    HEADING,
    PIXEL_OFFSETS,
    SUCCESS_REWARD,
    Pixels,
    X,
    Y,
    bearing,
    drive,
)

FINISH = STEM + 40
STRAYED = 25.0
SIDEWAYS_JITTER, HEADING_JITTER = 3.0, math.radians(5)

SIDE, RECENTRED, RECENTRED_Y, RECENTRED_HEADING, DETOUR = range(3, 8)
# The most that the robot has done on the wrong branch.
NO_DETOUR, ENTERED, REVERSED = range(3)


@inlined
def start(state: Floats, draws: Floats) -> None:
    side = math.copysign(1.0, draws[0])
    sideways = SIDEWAYS_JITTER * draws[1]
    state[X], state[Y] = -80 * COS + sideways * SIN, side * (80 * SIN + sideways * COS)
    state[HEADING] = -side * ANGLE + HEADING_JITTER * draws[2]
    state[SIDE] = side
    state[RECENTRED_Y], state[RECENTRED_HEADING] = SIDEWAYS_JITTER * draws[3], HEADING_JITTER * draws[4]


@inlined
def _gap_squared(x: float, y: float, cos: float, sin: float, length: float) -> float:
    """From a point to the segment that leaves the origin in the given direction."""
    along = min(max(x * cos + y * sin, 0.0), length)
    return (x - along * cos) ** 2 + (y - along * sin) ** 2


@inlined
def _route_gap_squared(x: float, y: float) -> float:
    approach, stem = _gap_squared(x, y, -COS, SIN, ARM), _gap_squared(x, y, 1.0, 0.0, STEM)
    return min(approach, stem, _gap_squared(x - STEM, y, COS, SIN, ARM))


@inlined
def _line_gap_squared(x: float, y: float) -> float:
    return min(_route_gap_squared(x, y), _gap_squared(x - STEM, y, COS, -SIN, ARM))


@inlined
def look(state: Floats, pixels: Pixels) -> None:
    cos, sin, side = math.cos(state[HEADING]), math.sin(state[HEADING]), state[SIDE]
    x, y = state[X] + LOOK_AHEAD * cos, state[Y] + LOOK_AHEAD * sin
    for pixel in range(PIXELS):
        left = HALF_STRIP * PIXEL_OFFSETS[pixel]
        pixels[pixel] = _line_gap_squared(x - left * sin, side * (y + left * cos)) <= HALF_WIDTH**2


@inlined
def _aim_error(state: Floats) -> float:
    x = state[X] + LOOK_AHEAD
    return bearing(state, x, state[SIDE] * max(-x, 0.0, x - STEM) * SIN / COS)


@inlined
def step(state: Floats, left: float, right: float) -> tuple[float, int]:
    x_before, error_before = state[X], _aim_error(state)
    if state[DETOUR] == ENTERED and left + right < 0:
        state[DETOUR] = REVERSED
    drive(state, left, right)
    x, y = state[X], state[SIDE] * state[Y]
    line_gap, route_gap = _line_gap_squared(x, y), _route_gap_squared(x, y)
    if x > STEM and y < 0 and route_gap > HALF_WIDTH**2:
        state[DETOUR] = max(state[DETOUR], ENTERED)

    if line_gap > STRAYED**2:
        return FAILURE_REWARD, FAILED
    if x >= FINISH:
        return (SUCCESS_REWARD, SUCCEEDED) if y > 0 else (FAILURE_REWARD, FAILED)
    reward = 0.003 * (x - x_before) + 0.2 * (error_before - _aim_error(state))
    if x >= 0 and not state[RECENTRED]:
        # Otherwise the pose would remember the side, and no network would have to.
        state[X], state[Y], state[HEADING] = 0.0, state[RECENTRED_Y], state[RECENTRED_HEADING]
        state[RECENTRED] = 1
    return reward, GOING
