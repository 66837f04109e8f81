"""A trained network's weights and paths, as tables."""

import numpy as np

from ...envs.task import Floats
from ...envs.vision import arena, fork, tasks
from ...envs.vision.layout import BUFFER, PIXELS
from ...envs.vision.robot import HEADING, X, Y
from ..episodes import ENDINGS
from ..experiment import Rows
from .network import CONTEXT, Network


def weight_rows(network: Network) -> Rows:
    """A row for each weight that is not zero: the hidden unit, and what is at the other end."""
    weights = np.concatenate([network.to_hidden, network.to_output])
    inputs = len(network.to_hidden)
    layers = {"pixel": PIXELS, "wheel": BUFFER, "context": inputs - CONTEXT}
    layers = (layers if inputs > PIXELS else {"pixel": PIXELS}) | {"output": len(network.to_output)}
    ends, hidden = np.nonzero(weights)
    return {
        "hidden": hidden,
        "layer": np.repeat(list(layers), list(layers.values()))[ends],
        "index": np.concatenate([np.arange(size) for size in layers.values()])[ends],
        "weight": weights[ends, hidden].astype(float),
    }


def path_rows(task: int, attempt: int, states: Floats, event: int) -> Rows:
    count = len(states)
    blocked, missing = task == tasks.OBSTACLE, np.full(count, np.nan)
    return {
        "obstacle": np.full(count, blocked),
        "attempt": np.full(count, attempt),
        "step": np.arange(count),
        "x": states[:, X],
        "y": states[:, Y],
        "heading": states[:, HEADING],
        "obstacle_x": states[:, arena.OBSTACLE_X] if blocked else missing,
        "obstacle_y": states[:, arena.OBSTACLE_Y] if blocked else missing,
        "side": states[:, fork.SIDE] if task == tasks.LINE else missing,
        "ending": np.full(count, ENDINGS[event]),
    }
