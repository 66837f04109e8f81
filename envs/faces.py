"""The Gymnasium faces of the continuous-control tasks."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from .biped.walking import BIPED, Y
from .cartpole import CARTPOLE
from .task import FAILED, SUCCEEDED, Floats, Task


class TaskEnv(gymnasium.Env[Floats, Floats]):
    """Any task. Actions are in physical units, clipped to their ranges. `info` has the score so far."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.state = task.blank_state()
        low, high = np.array(task.action_ranges, dtype=float).T
        self.action_space = Box(low, high, dtype=np.float64)
        # The dimensions' ranges place the grid; they do not stop the state.
        self.observation_space = Box(-np.inf, np.inf, (len(task.dimensions),), dtype=np.float64)
        self._observation = self.state[: len(task.dimensions)]
        self._action = np.zeros_like(low)
        self._steps_left = 0
        self._score = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self.state[:] = self.task.blank_state()
        if options and "observation" in options:
            observation = np.asarray(options["observation"], dtype=float)
            if observation.shape != self._observation.shape or not np.isfinite(observation).all():
                raise ValueError(
                    f"an observation is {self._observation.size} finite numbers, not {observation}"
                )
            self._observation[:] = observation
        if self.task.reset:
            self.task.reset(self.state)
        self._steps_left, self._score = self.task.max_steps, 0.0
        return self._observation.copy(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        # On so few numbers, plain floats are several times faster than numpy.clip.
        values, ranges = np.asarray(action).ravel().tolist(), self.task.action_ranges
        if len(values) != len(ranges) or math.isnan(sum(values)):
            raise ValueError(f"an action is {len(ranges)} numbers, not {action}")
        for index, (low, high) in enumerate(ranges):
            value = values[index]
            self._action[index] = low if value < low else high if value > high else value

        reward, gain, event = self.task.step(self.state, self._action)
        self._steps_left -= 1
        self._score += gain
        ended = event in (FAILED, SUCCEEDED)
        return (
            self._observation.copy(),
            reward,
            ended,
            self._steps_left <= 0 and not ended,
            {"score": self._score},
        )


class CartPoleEnv(TaskEnv):
    def __init__(self) -> None:
        super().__init__(CARTPOLE)


class BipedEnv(TaskEnv):
    """`options["lift"]` starts foot A that far above the floor."""

    def __init__(self) -> None:
        super().__init__(BIPED)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        start = super().reset(seed=seed, options=options)
        self.state[Y] += (options or {}).get("lift", 0.0)
        return start
