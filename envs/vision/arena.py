"""A walled square with a target at its centre: turn to it, drive to it, or pass an obstacle on the way."""

import math

import numpy as np

from ..compiled import inlined
from ..task import FAILED, GOING, SUCCEEDED, Floats
from .layout import HALF_VIEW, OBSTACLE_RADIUS, PIXELS, RADIUS, TARGET_RADIUS, WALL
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

REACHED = 60.0
CENTRED, CENTRED_STEPS = math.radians(4), 3
SIGHT = 100.0  # Walls and the obstacle fade to nothing at this distance. The target never does.

STEPS_CENTRED, OBSTACLE_X, OBSTACLE_Y, OBSTACLE_SIZE = range(3, 7)  # The size is 0 where there is none.

_RAY_AHEAD, _RAY_LEFT = np.cos(HALF_VIEW * PIXEL_OFFSETS), np.sin(HALF_VIEW * PIXEL_OFFSETS)


@inlined
def start(state: Floats, draws: Floats, nearest: float, widest_bearing: float) -> None:
    distance = nearest + (300 - nearest) * (draws[0] + 1) / 2
    direction = math.pi * draws[1]
    state[X], state[Y] = -distance * math.cos(direction), -distance * math.sin(direction)
    state[HEADING] = direction + widest_bearing * draws[2]


@inlined
def place_obstacle(state: Floats, draws: Floats) -> None:
    sideways = 30 * draws[3] / math.hypot(state[X], state[Y])
    state[OBSTACLE_X] = state[X] / 2 - sideways * state[Y]
    state[OBSTACLE_Y] = state[Y] / 2 + sideways * state[X]
    state[OBSTACLE_SIZE] = OBSTACLE_RADIUS


@inlined
def _range_to_disc(x: float, y: float, radius: float, ray_x: float, ray_y: float) -> float:
    """How far a ray from the origin goes before it meets the disc at (x, y)."""
    along = x * ray_x + y * ray_y
    half_chord_squared = radius**2 - (x * ray_y - y * ray_x) ** 2
    return along - math.sqrt(half_chord_squared) if along > 0 and half_chord_squared > 0 else math.inf


@inlined
def look(state: Floats, pixels: Pixels) -> None:
    x, y, obstacle_radius = state[X], state[Y], state[OBSTACLE_SIZE]
    obstacle_x, obstacle_y = state[OBSTACLE_X] - x, state[OBSTACLE_Y] - y
    cos, sin = math.cos(state[HEADING]), math.sin(state[HEADING])

    # Most steps are in the open, where no ray needs its length.
    if obstacle_radius == 0 and max(abs(x), abs(y)) < WALL - SIGHT:
        ahead, left = -x * cos - y * sin, x * sin - y * cos
        for pixel in range(PIXELS):
            miss = abs(ahead * _RAY_LEFT[pixel] - left * _RAY_AHEAD[pixel])
            pixels[pixel] = 1.0 if ahead > 0 and miss < TARGET_RADIUS else 0.0
        return

    for pixel in range(PIXELS):
        ray_x = cos * _RAY_AHEAD[pixel] - sin * _RAY_LEFT[pixel]
        ray_y = sin * _RAY_AHEAD[pixel] + cos * _RAY_LEFT[pixel]
        solid = min(
            abs((math.copysign(WALL, ray_x) - x) / ray_x),
            abs((math.copysign(WALL, ray_y) - y) / ray_y),
            _range_to_disc(obstacle_x, obstacle_y, obstacle_radius, ray_x, ray_y),
        )
        target = _range_to_disc(-x, -y, TARGET_RADIUS, ray_x, ray_y)
        pixels[pixel] = 1.0 if target < solid else min(0.0, solid / SIGHT - 1)


@inlined
def _collided(state: Floats, distance: float) -> bool:
    if distance < RADIUS + TARGET_RADIUS or max(abs(state[X]), abs(state[Y])) > WALL - RADIUS:
        return True
    to_obstacle = math.hypot(state[X] - state[OBSTACLE_X], state[Y] - state[OBSTACLE_Y])
    return state[OBSTACLE_SIZE] > 0 and to_obstacle < RADIUS + state[OBSTACLE_SIZE]


@inlined
def step(state: Floats, left: float, right: float, reaching: bool, shaping: float) -> tuple[float, int]:
    before = math.hypot(state[X], state[Y])
    drive(state, left, right)
    distance = math.hypot(state[X], state[Y])
    if reaching:
        succeeded = distance <= REACHED and bearing(state, 0.0, 0.0) <= HALF_VIEW
    else:
        state[STEPS_CENTRED] = state[STEPS_CENTRED] + 1 if bearing(state, 0.0, 0.0) <= CENTRED else 0
        succeeded = state[STEPS_CENTRED] >= CENTRED_STEPS
    if succeeded:
        return SUCCESS_REWARD, SUCCEEDED
    if _collided(state, distance):
        return FAILURE_REWARD, FAILED
    return shaping * (before - distance) if reaching else 0.0, GOING
