"""The robot driven by a network, which learns from teacher signals that it makes itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.compiled import inlined, kernel
from ...envs.task import GOING, SUCCEEDED, Floats
from ...envs.vision import tasks
from ...envs.vision.layout import PIXELS
from ...envs.vision.robot import MAX_STEPS, START_DRAWS, STATE_SIZE, within_reach
from ..memory import copy_state
from ..vector import Singles
from .network import (
    CONTEXT,
    LEFT,
    RIGHT,
    VALUE,
    Activity,
    Cost,
    Network,
    blank_activity,
    forward,
    learn,
)

# A learning episode also draws the noise of each wheel at each step.
LEARNING_DRAWS = START_DRAWS + 2 * MAX_STEPS

WHEEL_GAIN = 2.5
TEACHER_GAIN = 2.0


class Learning(NamedTuple):
    cost: Cost
    rate: float
    gamma: float
    noise: float
    shaping: float


NO_LEARNING = Learning(Cost(cross_entropy=False), rate=0.0, gamma=0.0, noise=0.0, shaping=0.0)


class Outcomes(NamedTuple):
    """An entry for each episode."""

    event: NDArray[np.int64]
    """GOING after a time-out."""
    steps: NDArray[np.int64]
    total_reward: Floats
    td_error: Floats
    last_state: Floats

    @property
    def succeeded(self) -> NDArray[np.bool_]:
        return self.event == SUCCEEDED


class _Workspace(NamedTuple):
    now: Activity
    ahead: Activity
    teachers: Singles
    hidden_steps: Singles
    path: Floats
    """The states of the latest episode."""


@inlined
def _remember(now: Activity, left: float, right: float, inputs: Singles) -> None:
    """Fill in what a recurrent network gets at the next step, besides the pixels."""
    if len(inputs) == PIXELS:
        return
    inputs[PIXELS], inputs[PIXELS + 1] = left, right
    for source in range(PIXELS + 2, CONTEXT):
        inputs[source] = now.inputs[source - 2]
    for unit in range(len(inputs) - CONTEXT):
        inputs[CONTEXT + unit] = now.hidden[unit]


@inlined
def _command(output: float, noise: float) -> float:
    return within_reach(WHEEL_GAIN * (output - 0.5) + noise)


@inlined
def _teacher(output: float, change: float) -> float:
    return min(max(output + change, 0.05), 0.95)


@kernel
def act(network: Network, now: Activity, following: Singles) -> tuple[float, float]:
    """The wheel commands without noise. `following` gets the next step's inputs, all but its pixels."""
    forward(network, now)
    left, right = _command(now.outputs[LEFT], 0.0), _command(now.outputs[RIGHT], 0.0)
    _remember(now, left, right, following)
    return left, right


@kernel
def _run(
    task: int,
    network: Network,
    learning: Learning,
    draws: Floats,
    until_failure: bool,
    work: _Workspace,
    outcomes: Outcomes,
) -> None:
    now, ahead, teachers = work.now, work.ahead, work.teachers
    for episode in range(len(draws)):
        state = outcomes.last_state[episode]
        tasks.start(task, state, draws[episode])
        copy_state(state, work.path[0])
        for source in range(len(now.inputs)):
            now.inputs[source] = 0
        tasks.look(task, state, now.inputs)

        steps, event, total_reward, total_error = 0, GOING, 0.0, 0.0
        while event == GOING and steps < MAX_STEPS:
            forward(network, now)
            left_noise = right_noise = 0.0
            if learning.rate > 0:
                left_noise = learning.noise * draws[episode, START_DRAWS + 2 * steps]
                right_noise = learning.noise * draws[episode, START_DRAWS + 2 * steps + 1]
            left, right = _command(now.outputs[LEFT], left_noise), _command(now.outputs[RIGHT], right_noise)
            reward, event = tasks.step(task, state, left, right, learning.shaping)
            tasks.look(task, state, ahead.inputs)
            _remember(now, left, right, ahead.inputs)

            if learning.rate > 0:
                # δ = r + γV′ − V. A time-out is no end of the task, so V′ still counts.
                delta = reward - (now.outputs[VALUE] - 0.5)
                if event == GOING:
                    forward(network, ahead)
                    delta += learning.gamma * (ahead.outputs[VALUE] - 0.5)
                teachers[LEFT] = _teacher(now.outputs[LEFT], TEACHER_GAIN * delta * left_noise)
                teachers[RIGHT] = _teacher(now.outputs[RIGHT], TEACHER_GAIN * delta * right_noise)
                teachers[VALUE] = _teacher(now.outputs[VALUE], delta)
                learn(network, now, teachers, learning.cost, learning.rate, work.hidden_steps)
                total_error += abs(delta)

            now, ahead = ahead, now
            steps += 1
            total_reward += reward
            copy_state(state, work.path[steps])

        outcomes.event[episode], outcomes.steps[episode] = event, steps
        outcomes.total_reward[episode], outcomes.td_error[episode] = total_reward, total_error / steps
        if until_failure and event != SUCCEEDED:
            return


class Driver:
    """Runs episodes, one for each row of `draws`, with any network of the given one's shape."""

    def __init__(self, like: Network) -> None:
        self._work = _Workspace(
            now=blank_activity(like),
            ahead=blank_activity(like),
            teachers=np.zeros_like(like.output_bias),
            hidden_steps=np.zeros_like(like.hidden_bias),
            path=np.zeros((MAX_STEPS + 1, STATE_SIZE)),
        )

    def run(
        self,
        task: int,
        network: Network,
        draws: Floats,
        learning: Learning = NO_LEARNING,
        until_failure: bool = False,
    ) -> Outcomes:
        count = len(draws)
        outcomes = Outcomes(
            event=np.full(count, GOING),
            steps=np.zeros(count, np.int64),
            total_reward=np.zeros(count),
            td_error=np.zeros(count),
            last_state=np.zeros((count, STATE_SIZE)),
        )
        _run(task, network, learning, draws, until_failure, self._work, outcomes)
        return outcomes

    def path(self, task: int, network: Network, draws: Floats) -> tuple[Floats, int]:
        """The states of one episode without noise or learning, and its last event."""
        outcomes = self.run(task, network, draws[np.newaxis])
        return self._work.path[: outcomes.steps[0] + 1].copy(), int(outcomes.event[0])
