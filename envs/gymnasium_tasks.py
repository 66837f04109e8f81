"""A Gymnasium environment as a task: the compiled episode loop calls back into Python at each step."""

import functools
from typing import Any

import gymnasium
import numba
import numpy as np
from gymnasium.spaces import Box

from .errors import BadInputError
from .task import FAILED, GOING, SUCCEEDED, TRUNCATED, Dimension, Floats, Task

_DEFAULT_DT, _DEFAULT_STEPS = 0.05, 1000
_LIMIT = "_max_episode_steps"
_UNBOUNDED = 1e30  # Some environments write the largest float32 for infinity.


class _Bridge:
    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._env = env
        self._action_shape, self._action_type = env.action_space.shape, env.action_space.dtype
        self._ending = GOING

    def reset(self, state: Floats, seed: int) -> None:
        state[:] = np.ravel(self._env.reset(seed=seed)[0])
        self._ending = GOING

    def step(self, state: Floats, action: Floats) -> tuple[float, int]:
        # The learner takes a last reward to go on for ever, and Gymnasium pays it once. So an
        # episode that has terminated ends one step later, with a reward of 0.
        if self._ending != GOING:
            return 0.0, self._ending
        observation, reward, terminated, truncated, info = self._env.step(
            action.astype(self._action_type).reshape(self._action_shape)
        )
        state[:] = np.ravel(observation)
        if terminated:
            self._ending = SUCCEEDED if info.get("is_success", float(reward) > 0) else FAILED
        return float(reward), TRUNCATED if truncated and not terminated else GOING


def _callbacks(bridge: _Bridge) -> tuple[Any, Any]:
    def step(state: Floats, action: Floats) -> tuple[float, float, int]:
        with numba.objmode(reward="float64", event="int64"):
            reward, event = bridge.step(state, action)
        return reward, reward, event

    def reset(state: Floats) -> None:
        seed = np.random.randint(2**31)
        with numba.objmode():
            bridge.reset(state, seed)

    return numba.njit(step), numba.njit(reset)


def _bounds(name: str, what: str, space: gymnasium.Space[Any]) -> list[list[float]]:
    if not (isinstance(space, Box) and np.issubdtype(space.dtype, np.floating)):
        raise BadInputError(f"{name} has {what} in {space}. The actor-critic needs a Box of real numbers.")
    bounds = np.column_stack([space.low.ravel(), space.high.ravel()]).astype(float)
    return np.where(abs(bounds) < _UNBOUNDED, bounds, np.copysign(np.inf, bounds)).tolist()


def _worst_return(bridge: _Bridge, state: Floats, action_ranges: Floats, max_steps: int) -> float:
    """Gymnasium states no worst score. This is the worst of a few episodes with the action held still."""
    returns = []
    for seed, action in enumerate(np.linspace(action_ranges[:, 0], action_ranges[:, 1], 5)):
        bridge.reset(state, seed)
        total, event, steps = 0.0, GOING, 0
        while event == GOING and steps < max_steps:
            reward, event = bridge.step(state, action)
            total, steps = total + reward, steps + 1
        returns.append(total)
    return min(returns)


def task_from(env: gymnasium.Env[Any, Any]) -> Task:
    """The observations are named x0, x1 and so on, and the score is an episode's return."""
    name = env.spec.id if env.spec else type(env.unwrapped).__name__
    observed = _bounds(name, "observations", env.observation_space)
    action_ranges = np.array(_bounds(name, "actions", env.action_space))
    if not np.isfinite(action_ranges).all():
        raise BadInputError(f"{name} has actions in {env.action_space}. The actor-critic needs bounds.")
    dt = float(getattr(env.unwrapped, "dt", _DEFAULT_DT))
    # Only a registered environment has a `spec`, so the limit is read from its wrapper.
    max_steps = env.get_wrapper_attr(_LIMIT) if env.has_wrapper_attr(_LIMIT) else _DEFAULT_STEPS
    bridge = _Bridge(env)
    step, reset = _callbacks(bridge)
    return Task(
        dimensions=tuple(Dimension(f"x{index}", low, high) for index, (low, high) in enumerate(observed)),
        action_ranges=tuple(map(tuple, action_ranges.tolist())),
        dt=dt,
        time_limit=max_steps * dt,
        worst_score=_worst_return(bridge, np.zeros(len(observed)), action_ranges, max_steps),
        step=step,
        reset=reset,
        score_label="return",
        restartable=False,
    )


@functools.cache
def registered_task(name: str) -> Task:
    try:
        return task_from(gymnasium.make(name, disable_env_checker=True))
    except BadInputError:
        raise
    except Exception as error:
        raise BadInputError(f"env: {name} does not run: {type(error).__name__}: {error}") from error
