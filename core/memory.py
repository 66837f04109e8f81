"""What a run remembers of its episodes, for detection, placement and restarts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..envs.compiled import inlined
from ..envs.task import Floats, Task
from .experiment import Arrays

Counts = NDArray[np.int64]

VISITS = 2048
VISIT_EVERY = 64  # steps; closer ones would be much the same state
CRITICAL_STARTS = 256


class Paths(NamedTuple):
    """Stretches of episodes, each in a slot of fixed size."""

    states: Floats
    lengths: Counts
    episodes: Counts


class Ring(NamedTuple):
    """The latest of some states."""

    states: Floats
    added: Counts


class Memory(NamedTuple):
    exemplars: Paths
    """Each agent's best episode."""
    best_scores: Floats
    tails: Paths
    """The ends of the episodes that the next round examines; of length 0 if they did not fail."""
    visits: Ring
    visit_errors: Floats
    critical_starts: Ring
    firing: Floats
    """Σb since the last round: the grid's, then each box's."""


def _paths(slots: int, length: int, state_size: int) -> Paths:
    return Paths(np.zeros((slots, length, state_size)), np.zeros(slots, np.int64), np.zeros(slots, np.int64))


def new_memory(task: Task, agents: int, samples: int, tail_steps: int, max_boxes: int) -> Memory:
    state_size = len(task.blank_state())
    return Memory(
        exemplars=_paths(agents, task.max_steps + 1, state_size),
        best_scores=np.full(agents, -np.inf),
        tails=_paths(samples, tail_steps + 1, state_size),
        visits=Ring(np.zeros((VISITS, state_size)), np.zeros(1, np.int64)),
        visit_errors=np.zeros(VISITS),
        critical_starts=Ring(np.zeros((CRITICAL_STARTS, state_size)), np.zeros(1, np.int64)),
        firing=np.zeros(1 + max_boxes),
    )


def memory_bytes(task: Task, agents: int, samples: int, tail_steps: int, max_boxes: int) -> int:
    """With the copy that `save_memory` makes."""
    states = (agents + 1) * (task.max_steps + 1) + samples * (tail_steps + 1) + VISITS + CRITICAL_STARTS
    return 2 * (states * task.blank_state().nbytes + max_boxes * 8)


def path_in(paths: Paths, slot: int) -> Floats:
    return paths.states[slot, : paths.lengths[slot]]


def held(ring: Ring) -> Floats:
    return ring.states[: ring.added[0]]


def extend(ring: Ring, states: Floats) -> None:
    states = states[: len(ring.states)]
    ring.states[(ring.added[0] + np.arange(len(states))) % len(ring.states)] = states
    ring.added[0] += len(states)


@inlined
def copy_state(source: Floats, target: Floats) -> None:
    for index in range(np.uint64(len(source))):
        target[index] = source[index]


@inlined
def keep_path(paths: Paths, slot: int, episode: int, states: Floats) -> None:
    """Keep as many of the last states as fit."""
    length = min(len(states), paths.states.shape[1])
    for index in range(length):
        copy_state(states[len(states) - length + index], paths.states[slot, index])
    paths.lengths[slot], paths.episodes[slot] = length, episode


@inlined
def keep_visit(memory: Memory, state: Floats, error: float) -> None:
    slot = memory.visits.added[0] % VISITS
    copy_state(state, memory.visits.states[slot])
    memory.visit_errors[slot] = abs(error)
    memory.visits.added[0] += 1


@inlined
def draw(ring: Ring, state: Floats) -> bool:
    """Overwrite the state with a random one from the ring, if that has any."""
    count = min(ring.added[0], len(ring.states))
    if count:
        copy_state(ring.states[np.random.randint(count)], state)
    return count > 0


def _arrays(memory: Memory) -> Arrays:
    return {
        f"{name}.{index}": array
        for name, part in memory._asdict().items()
        for index, array in enumerate(part if isinstance(part, tuple) else [part])
    }


def save_memory(memory: Memory) -> Arrays:
    # The tails are large, and empty except just before a round.
    tails = memory.tails
    shortened = (
        memory if tails.episodes.any() else memory._replace(tails=tails._replace(states=tails.states[:0]))
    )
    return {name: array.copy() for name, array in _arrays(shortened).items()}


def restore_memory(memory: Memory, saved: Arrays) -> None:
    for name, array in _arrays(memory).items():
        array[: len(saved[name])] = saved[name]
