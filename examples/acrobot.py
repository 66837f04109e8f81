"""The acrobot: two links hang from a pivot, and only the elbow has a motor. Swing the tip above the bar."""

from math import cos, pi, sin

import numpy as np
from numba import njit

from critsweep.envs.task import GOING, SUCCEEDED, Dimension, Floats, Task

DT, GRAVITY = 0.05, 9.8


@njit
def slope(state: Floats, torque: float, direction: tuple, time: float) -> tuple:
    """The state's rate of change, that far along a direction. Links have length, mass and inertia 1."""
    shoulder, elbow = state[0] + time * direction[0], state[1] + time * direction[1]
    shoulder_rate, elbow_rate = state[2] + time * direction[2], state[3] + time * direction[3]
    m11, m12, m22 = 3.5 + cos(elbow), 1.25 + cos(elbow) / 2, 1.25
    lower_weight = GRAVITY / 2 * sin(shoulder + elbow)
    on_shoulder = sin(elbow) * elbow_rate * (shoulder_rate + elbow_rate / 2)
    on_shoulder -= 1.5 * GRAVITY * sin(shoulder) + lower_weight
    on_elbow = torque - sin(elbow) * shoulder_rate**2 / 2 - lower_weight
    elbow_push = (m11 * on_elbow - m12 * on_shoulder) / (m11 * m22 - m12**2)
    return shoulder_rate, elbow_rate, (on_shoulder - m12 * elbow_push) / m11, elbow_push


@njit
def step(state: Floats, action: Floats) -> tuple[float, float, int]:
    k1 = slope(state, action[0], (0.0, 0.0, 0.0, 0.0), 0.0)  # Fourth-order Runge–Kutta.
    k2 = slope(state, action[0], k1, DT / 2)
    k3 = slope(state, action[0], k2, DT / 2)
    k4 = slope(state, action[0], k3, DT)
    for index, limit in enumerate((pi, pi, 4 * pi, 9 * pi)):
        value = state[index] + DT / 6 * (k1[index] + 2 * k2[index] + 2 * k3[index] + k4[index])
        state[index] = (value + pi) % (2 * pi) - pi if index < 2 else min(max(value, -limit), limit)
    height = -cos(state[0]) - cos(state[0] + state[1])
    return (0.0, -DT, SUCCEEDED) if height > 1 else ((height - 1) / 3, -DT, GOING)


@njit
def reset(state: Floats) -> None:
    for index in range(4):
        state[index] = np.random.uniform(-0.1, 0.1)


ACROBOT = Task(
    dimensions=(
        Dimension("shoulder", -pi, pi, unit="rad", periodic=True),
        Dimension("elbow", -pi, pi, unit="rad", periodic=True),
        Dimension("shoulder_rate", -4, 4, "velocity", "rad/s"),
        Dimension("elbow_rate", -8, 8, "velocity", "rad/s"),
    ),
    action_ranges=((-1, 1),),
    dt=DT,
    time_limit=60,
    worst_score=-60,
    step=step,
    reset=reset,
    score_label="−time to the bar (s)",
)
