"""The biped's state, joint limits, reward and failures."""

from math import pi

import numpy as np

from ..compiled import inlined, kernel
from ..task import FAILED, GOING, Dimension, Floats, Task
from .chain import DT, FOOT_A, FOOT_B, HIP, JOINT_LEVERS, KNEE_A, KNEE_B, Motion, fly
from .contact import foot_at, meet_floor
from .quads import Quad, cosines_and_sines, dot, times

MAX_RATE = 4 * pi
LOWEST_HIP = 0.5
FAILURE_REWARD = -2.0

_ANGLES = (
    Dimension("shin_a", -pi / 6, pi, unit="rad", start=pi / 3),
    Dimension("knee_a", pi / 2, 3 * pi / 2, unit="rad", start=7 * pi / 6),
    Dimension("hip", -3 * pi / 10, 3 * pi / 10, unit="rad", start=pi / 6),
    Dimension("knee_b", pi / 2, pi, unit="rad", start=5 * pi / 6),
)
_RATES = tuple(
    Dimension(f"{angle.name}_rate", -MAX_RATE, MAX_RATE, "velocity", "rad/s", compared=False)
    for angle in _ANGLES
)
_LIMITS = tuple((angle.low, angle.high) for angle in _ANGLES)

# Where things are in the state. X and Y are the centre of mass; the links' directions are kept between steps.
RATES, X, Y, FORWARD, UPWARD, A_SLIDES, B_SLIDES, COSINES, SINES, STATE_SIZE = (
    4,
    8,
    9,
    10,
    11,
    12,
    13,
    14,
    18,
    22,
)


@inlined
def _quad(state: Floats, first: int) -> Quad:
    return state[first], state[first + 1], state[first + 2], state[first + 3]


@inlined
def _spins(state: Floats) -> Quad:
    shin_a, knee_a, hip, knee_b = _quad(state, RATES)
    return shin_a, shin_a + knee_a, shin_a + knee_a + hip, shin_a + knee_a + hip + knee_b


@inlined
def _update_directions(state: Floats) -> tuple[Quad, Quad]:
    shin_a, knee_a, hip, knee_b = _quad(state, 0)
    thigh_b = shin_a + knee_a + hip
    cosines, sines = cosines_and_sines((shin_a, shin_a + knee_a - pi, thigh_b, thigh_b + knee_b - pi))
    for link in range(4):
        state[COSINES + link], state[SINES + link] = cosines[link], sines[link]
    return cosines, sines


@inlined
def _limit_damping(state: Floats, joint: int) -> float:
    low, high = _LIMITS[joint]
    rate = state[RATES + joint]
    distance = high - state[joint] if rate > 0 else state[joint] - low
    return 2 / max(0.05, distance) if distance < pi / 6 and rate != 0 else 0.0


@kernel
def reset(state: Floats) -> None:
    """Put foot A at rest at the origin."""
    cosines, sines = _update_directions(state)
    state[X], state[Y] = -dot(FOOT_A, cosines), -dot(FOOT_A, sines)
    swings = times(FOOT_A, _spins(state))
    state[FORWARD], state[UPWARD] = dot(swings, sines), -dot(swings, cosines)


@kernel
def step(state: Floats, torques: Floats) -> tuple[float, float, int]:
    cosines, sines = _quad(state, COSINES), _quad(state, SINES)
    hip_x = state[X] + dot(HIP, cosines)

    motion = Motion(state[FORWARD], state[UPWARD], _spins(state))
    dampings = _limit_damping(state, 1), _limit_damping(state, 2), _limit_damping(state, 3)
    motion, inertia = fly(motion, cosines, sines, (torques[0], torques[1], torques[2]), dampings)
    foot_a = foot_at(FOOT_A, state[Y], cosines, sines, inertia)
    foot_b = foot_at(FOOT_B, state[Y], cosines, sines, inertia)
    motion, state[A_SLIDES], state[B_SLIDES] = meet_floor(
        motion, foot_a, foot_b, state[A_SLIDES] > 0, state[B_SLIDES] > 0
    )

    state[FORWARD], state[UPWARD], spins = motion
    state[X] += motion.forward * DT
    state[Y] += motion.upward * DT
    fastest = 0.0
    for joint, rate in enumerate((spins[0], spins[1] - spins[0], spins[2] - spins[1], spins[3] - spins[2])):
        state[RATES + joint] = rate
        state[joint] += rate * DT
        fastest = max(fastest, abs(rate))

    cosines, sines = _update_directions(state)
    distance = state[X] + dot(HIP, cosines) - hip_x
    hip_height = state[Y] + dot(HIP, sines)
    lower_knee = state[Y] + min(dot(KNEE_A, sines), dot(KNEE_B, sines))
    if hip_height < LOWEST_HIP or lower_knee <= 0 or fastest > MAX_RATE:
        return FAILURE_REWARD, distance, FAILED
    return distance / DT + 0.5 * hip_height - 2, distance, GOING


def joint_positions(state: Floats) -> Floats:
    """The (x, y) of foot A, knee A, the hip, knee B and foot B."""
    return state[[X, Y]] + JOINT_LEVERS @ np.reshape(state[COSINES:], (2, 4)).T


BIPED = Task(
    dimensions=_ANGLES + _RATES,
    action_ranges=((-15, 15), (-20, 20), (-15, 15)),
    dt=DT,
    time_limit=10.0,
    worst_score=-2.0,  # Falling straight over backwards.
    step=step,
    reset=reset,
    hidden=STATE_SIZE - X,
    score_label="distance (m)",
)
