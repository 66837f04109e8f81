"""Batches of episodes, run without returning to Python."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from ..envs.compiled import inlined, kernel, typed_once
from ..envs.task import FAILED, SETBACK, SUCCEEDED, TRUNCATED, Floats, Task
from .learner import Cooled, Learner, act, learn, look
from .memory import VISIT_EVERY, Memory, copy_state, draw, keep_path, keep_visit
from .network import Network
from .recent import START, arrive, write_all

ENDINGS = np.array(["timeout", "failed", "succeeded", "diverged"])
TIMEOUT, DIVERGED = 0, 3
OWN_START, FROM_VISIT, FROM_CRITICAL = range(3)

EPISODE = np.dtype(
    [
        # What it is given.
        ("number", np.int64),
        ("seed", np.uint32),
        *((name, np.float64) for name in Cooled._fields),
        ("start", np.int8),
        ("sample_slot", np.int64),
        # What comes of it.
        ("restarted", np.bool_),
        ("steps", np.int32),
        ("score", np.float64),
        ("total_reward", np.float64),
        ("td_error", np.float64),
        ("ending", np.int8),
    ],
    align=True,
)

_STATE = types.float64[::1]
_STEP = types.FunctionType(types.Tuple([types.float64, types.float64, types.int64])(_STATE, _STATE))
_RESET = types.FunctionType(types.void(_STATE))


class Stage(NamedTuple):
    learning: bool
    starts: Floats
    """Blank states, which the episodes take in turn."""
    path: Floats
    """The states of the latest episode."""


@kernel
def _keep_start(state: Floats) -> None:
    pass


@inlined
def _begin(reset: Callable[..., None], episode: Any, blank: Floats, memory: Memory, state: Floats) -> None:
    np.random.seed(episode.seed)
    if episode.start != OWN_START:
        episode.restarted = draw(
            memory.visits if episode.start == FROM_VISIT else memory.critical_starts, state
        )
    if not episode.restarted:
        copy_state(blank, state)
        reset(state)


@inlined
def _remember(memory: Memory, episode: Any, path: Floats, failure_step: int) -> None:
    agent = episode.number % len(memory.best_scores)
    if not episode.restarted and episode.score > memory.best_scores[agent]:
        memory.best_scores[agent] = episode.score
        keep_path(memory.exemplars, agent, episode.number, path[: episode.steps + 1])
    if episode.sample_slot >= 0:
        keep_path(memory.tails, episode.sample_slot, episode.number, path[: failure_step + 1])


@kernel
def _run(
    step: Callable[..., tuple[float, float, int]],
    reset: Callable[..., None],
    episodes: NDArray[np.void],
    stage: Stage,
    network: Network,
    learner: Learner,
    memory: Memory,
) -> int:
    basis, table, recent = network
    learning, starts, path = stage
    for index in range(len(episodes)):
        episode = episodes[index]
        _begin(reset, episode, starts[index % len(starts)], memory, path[0])
        cooled = Cooled(episode.sigma, episode.tau, episode.actor_decay)
        visit_phase = np.random.randint(VISIT_EVERY)
        failure_step, steps, last = -1, 0, False
        here = arrive(recent, basis, table, path[0], steps, START, learning)

        while not last:
            look(learner, recent, here)
            act(learner, cooled.sigma, steps)
            state, steps = path[steps + 1], steps + 1
            copy_state(path[steps - 1], state)
            reward, gain, event = step(state, learner.action)
            episode.score += gain
            episode.total_reward += reward * learner.rule.dt
            if failure_step < 0 and event in (FAILED, SETBACK):
                failure_step = steps
            if event in (FAILED, SUCCEEDED):
                episode.ending = event
            last = episode.ending != TIMEOUT or event == TRUNCATED or steps == len(path) - 1

            there = arrive(recent, basis, table, state, steps, here.activation.end, learning)
            if learning:
                error = learn(learner, cooled, recent, here, there, reward, event, last)
                episode.td_error += abs(error)
                if not math.isfinite(error):
                    episode.ending, episode.steps = DIVERGED, steps
                    return index + 1
                for place in range(there.activation.lattices):
                    share = basis.active.masses[place] / there.activation.mass
                    memory.firing[basis.active.lattices[place]] += share
                if steps % VISIT_EVERY == visit_phase:
                    keep_visit(memory, path[steps - 1], error)
            here = there

        episode.steps = steps
        episode.td_error /= steps
        if learning:
            write_all(recent, table, here)
            _remember(memory, episode, path, failure_step)
    return len(episodes)


# Typed by its signature alone, a task is called through a pointer, and one loop serves all tasks.
_run_any_task = typed_once(_run, _STEP, _RESET)


def run_episodes(
    task: Task, episodes: NDArray[np.void], stage: Stage, network: Network, learner: Learner, memory: Memory
) -> NDArray[np.void]:
    """Fill in the episodes' outcomes, and return those that ran: all, unless one diverged."""
    count = _run_any_task(task.step, task.reset or _keep_start, episodes, stage, network, learner, memory)
    return episodes[:count]
