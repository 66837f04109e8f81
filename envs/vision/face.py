"""The Gymnasium face of the robot's tasks."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from ..task import GOING, SUCCEEDED, Floats
from . import tasks
from .layout import PIXELS
from .robot import HEADING, MAX_STEPS, START_DRAWS, STATE_SIZE, Pixels


class VisionEnv(gymnasium.Env[Pixels, Floats]):
    """Pixels in, left and right wheel commands out. `options["pose"]` starts at (x, y, heading)."""

    def __init__(self, task: int, shaping: float = 0.0) -> None:
        self.task, self.shaping = task, float(shaping)
        self.observation_space = Box(-1.0, 1.0, (PIXELS,), dtype=np.float32)
        self.action_space = Box(-1.0, 1.0, (2,), dtype=np.float64)
        self.state = np.zeros(STATE_SIZE)
        self._steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Pixels, dict[str, Any]]:
        super().reset(seed=seed)
        tasks.start(self.task, self.state, self.np_random.uniform(-1, 1, START_DRAWS))
        if options:
            pose = np.asarray(options.get("pose", ()), dtype=float)
            if pose.shape != (HEADING + 1,) or not np.isfinite(pose).all():
                raise ValueError(f"pixels do not fix a start: give 'pose' as (x, y, heading), not {options}")
            self.state[: HEADING + 1] = pose
        self._steps = 0
        return self._look(), {}

    def step(self, action: Floats) -> tuple[Pixels, float, bool, bool, dict[str, Any]]:
        commands = np.asarray(action, dtype=float).ravel().tolist()
        if len(commands) != 2 or math.isnan(sum(commands)):
            raise ValueError(f"an action is 2 numbers, not {action}")
        reward, event = tasks.step(self.task, self.state, commands[0], commands[1], self.shaping)
        self._steps += 1
        timed_out = event == GOING and self._steps >= MAX_STEPS
        return self._look(), reward, event != GOING, timed_out, {"is_success": event == SUCCEEDED}

    def _look(self) -> Pixels:
        pixels = np.empty(PIXELS, np.float32)
        tasks.look(self.task, self.state, pixels)
        return pixels


class SearchEnv(VisionEnv):
    def __init__(self) -> None:
        super().__init__(tasks.SEARCH)


class ReachEnv(VisionEnv):
    def __init__(self, shaping: float = 0.0) -> None:
        super().__init__(tasks.REACH, shaping)


class SearchReachEnv(VisionEnv):
    def __init__(self, shaping: float = 0.0) -> None:
        super().__init__(tasks.SEARCH_REACH, shaping)


class ObstacleEnv(VisionEnv):
    def __init__(self) -> None:
        super().__init__(tasks.OBSTACLE)


class LineEnv(VisionEnv):
    def __init__(self) -> None:
        super().__init__(tasks.LINE)
