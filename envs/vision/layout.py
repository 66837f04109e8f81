"""The sizes of the robot and of the places where it drives. Figures read them without importing numba."""

import math

# The robot, after the Khepera.
RADIUS = 28.0
WHEEL_BASE = 52.0
PIXELS = 64
BUFFER = 8  # It keeps its last four pairs of wheel commands, newest first.

# The arena, with the target at the origin.
WALL = 400.0
TARGET_RADIUS = 20.0
OBSTACLE_RADIUS = 15.0
HALF_VIEW = math.radians(18)

# The line: an approach to the origin, a stem along x, and two branches.
ANGLE = math.radians(40)
COS, SIN = math.cos(ANGLE), math.sin(ANGLE)
STEM, ARM = 20.0, 150.0
HALF_WIDTH = 5.0
LOOK_AHEAD, HALF_STRIP = 30.0, 40.0


def line_points(side: float) -> list[tuple[float, float]]:
    """One stroke through the whole line: the approach from that side, the stem, then both branches."""
    fork, reach, spread = (STEM, 0.0), ARM * COS, ARM * SIN
    return [(-reach, side * spread), (0.0, 0.0), fork, (STEM + reach, spread), fork, (STEM + reach, -spread)]
