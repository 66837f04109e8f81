"""The latest steps, whose traces have not faded, and so whose changes to the weights are not final.

All that a step ever does to the weights is a multiple of its own activations. So traces are kept per step,
not per unit, and each step is written to the table once, when its trace has faded. An online learner sees
that change meanwhile, through the step's overlap with the latest state.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..envs.compiled import inlined
from ..envs.task import Floats
from .basis import Activation, Basis, Sizes, activate
from .energy import LANES, ONE, Unsigned
from .overlaps import BLOCK, STEPS_PER_BLOCK, Overlaps, find_overlaps, in_block, new_overlaps, note_state
from .staircase import Mark, Staircases, new_staircases
from .vector import Indices, Singles, aligned_zeros, splat, store, sum_lanes
from .weights import add, read

START = Mark(uint64(0), uint64(0))
_CRITIC, _ACTOR = uint64(0), uint64(1)


class Recent(NamedTuple):
    """For each output, a step owes the weights (`changes` + `traces` · `errors`) · a."""

    online: bool
    changes: Singles
    traces: Singles
    errors: Singles
    """The critic's and the actor's Σδ since the step, each δ weighted by `fadings` as they then were."""
    fadings: Singles
    overlaps: Overlaps
    staircases: Staircases
    room: Mark
    """What a block may fill of them."""
    stair_ranges: Indices
    table_sums: Singles
    owed: Singles


class Arrival(NamedTuple):
    """A state's place in the ring."""

    step: np.uint64
    blocks: np.uint64
    """How many are in use."""
    activation: Activation


def count_blocks(steps: float) -> int:
    """Two at least, so that a step is still there when the next one has been reached."""
    return max(math.ceil(steps / STEPS_PER_BLOCK), 2)


def recent_bytes(sizes: Sizes, outputs: int, blocks: int) -> int:
    return blocks * STEPS_PER_BLOCK * 4 * (2 * outputs + sizes.points + 2 * sizes.entries + 3 * sizes.stairs)


def new_recent(sizes: Sizes, outputs: int, blocks: int, online: bool) -> Recent:
    steps = blocks * STEPS_PER_BLOCK
    # Listing overwrites a few entries past its end, which must not be the next block's.
    entries, stairs = STEPS_PER_BLOCK * sizes.entries + LANES, STEPS_PER_BLOCK * sizes.stairs
    return Recent(
        online=online,
        changes=aligned_zeros(outputs, steps),
        traces=aligned_zeros(outputs, steps),
        errors=aligned_zeros(2, steps),
        fadings=aligned_zeros(steps),
        overlaps=new_overlaps(sizes, blocks),
        staircases=new_staircases(blocks * entries, blocks * stairs),
        room=Mark(uint64(entries), uint64(stairs)),
        stair_ranges=np.zeros((steps, 2), np.uint32),
        table_sums=aligned_zeros(outputs),
        owed=aligned_zeros(outputs),
    )


@inlined
def _write_block(recent: Recent, table: Singles, block: Unsigned) -> None:
    """Pay the table what these steps owe it, and forget them."""
    for step in range(block * BLOCK, (block + ONE) * BLOCK):
        for index in range(uint64(len(recent.owed))):
            error = recent.errors[_ACTOR if index else _CRITIC, step]
            recent.owed[index] = recent.changes[index, step] + recent.traces[index, step] * error
            recent.changes[index, step] = 0
        stairs = range(uint64(recent.stair_ranges[step, 0]), uint64(recent.stair_ranges[step, 1]))
        add(table, recent.staircases, stairs, recent.owed)
        recent.fadings[step] = recent.errors[_CRITIC, step] = recent.errors[_ACTOR, step] = 0
        recent.stair_ranges[step, 1] = 0


@inlined
def write_all(recent: Recent, table: Singles, latest: Arrival) -> None:
    for block in range(latest.blocks):
        _write_block(recent, table, block)


@inlined
def arrive(
    recent: Recent, basis: Basis, table: Singles, state: Floats, steps: int, after: Mark, learning: bool
) -> Arrival:
    """Make this state, reached after so many steps, the one that `output` answers for."""
    ring = uint64(len(recent.fadings))
    step = uint64(steps) % ring if learning else uint64(0)
    blocks = min(uint64(steps), ring - ONE) // BLOCK + ONE if learning else uint64(0)
    if step % BLOCK == 0:
        after = Mark(step // BLOCK * recent.room.entry, step // BLOCK * recent.room.stair)
        if learning and steps >= ring:
            _write_block(recent, table, step // BLOCK)
    activation = activate(basis, state, recent.staircases, after)
    if learning:
        recent.stair_ranges[step, 0], recent.stair_ranges[step, 1] = after.stair, activation.end.stair
        if recent.online:
            note_state(recent.overlaps, basis, activation.lattices, step)
    read(table, recent.staircases, range(after.stair, activation.end.stair), recent.table_sums)
    if recent.online:
        find_overlaps(recent.overlaps, basis, activation.lattices, blocks)
    return Arrival(step, blocks, activation)


@inlined
def output(recent: Recent, latest: Arrival, index: Unsigned) -> float:
    """Σ weight · b at the latest state."""
    total = recent.table_sums[index]
    if recent.online:
        changes, traces = recent.changes[index], recent.traces[index]
        errors = recent.errors[_ACTOR if index else _CRITIC]
        seen = splat(0, STEPS_PER_BLOCK)
        for block in range(latest.blocks):
            owed = in_block(changes, block) + in_block(traces, block) * in_block(errors, block)
            seen += in_block(recent.overlaps.with_latest, block) * owed
        total += sum_lanes(seen)
    return total / latest.activation.mass


@inlined
def reinforce(recent: Recent, latest: Arrival, errors: tuple[float, float], fading: float) -> None:
    """Credit the recent steps with the critic's and the actor's δ, and let their traces fade."""
    for block in range(latest.blocks):
        fadings = in_block(recent.fadings, block)
        for learner in (_CRITIC, _ACTOR):
            sums = recent.errors[learner]
            store(sums, block, in_block(sums, block) + errors[learner] * fadings)
        store(recent.fadings, block, fading * fadings)
