"""The cart-pole swing-up: raise the pole, and keep it up for twenty seconds."""

from math import cos, floor, pi, sin

from .compiled import kernel
from .task import FAILED, GOING, SETBACK, Dimension, Floats, Task

DT = 0.02
GRAVITY = 9.8
POLE_MASS = 0.1
MASS = 1.0 + POLE_MASS
HALF_LENGTH = 0.5
TRACK_END = 3.5
MAX_RATE = 10.0
UPRIGHT = pi / 4
FAILURE_REWARD = -1.0
_STEPS_TO_BALANCE = round(1.0 / DT)


@kernel
def step(state: Floats, force: Floats) -> tuple[float, float, int]:
    x, speed, angle, rate, steps_upright = state[0], state[1], state[2], state[3], state[4]
    sine, cosine = sin(angle), cos(angle)
    thrust = force[0] + POLE_MASS * HALF_LENGTH * rate**2 * sine
    inertia = 4 * MASS / 3 - POLE_MASS * cosine**2
    angular_acceleration = (MASS * GRAVITY * sine - thrust * cosine) / (inertia * HALF_LENGTH)
    acceleration = (4 * thrust / 3 - POLE_MASS * GRAVITY * sine * cosine) / inertia

    x += speed * DT + acceleration * DT**2 / 2
    angle += rate * DT + angular_acceleration * DT**2 / 2
    angle -= 2 * pi * floor(angle / (2 * pi) + 0.5)
    speed += acceleration * DT
    rate += angular_acceleration * DT
    upright = abs(angle) < UPRIGHT
    state[0], state[1], state[2], state[3], state[4] = x, speed, angle, rate, (steps_upright + 1) * upright

    if abs(x) > TRACK_END or abs(rate) > MAX_RATE:
        return FAILURE_REWARD, DT * upright, FAILED
    dropped = not upright and steps_upright >= _STEPS_TO_BALANCE
    return (cos(angle) - 1) / 2, DT * upright, SETBACK if dropped else GOING


CARTPOLE = Task(
    dimensions=(
        Dimension("x", -TRACK_END, TRACK_END, unit="m"),
        Dimension("x_rate", -8.0, 8.0, "velocity", "m/s"),
        Dimension("angle", -pi, pi, unit="rad", start=3.0, periodic=True),
        Dimension("angle_rate", -MAX_RATE, MAX_RATE, "velocity", "rad/s"),
    ),
    action_ranges=((-15, 15),),
    dt=DT,
    time_limit=20.0,
    worst_score=0.0,
    step=step,
    hidden=1,
    score_label="time upright (s)",
)
