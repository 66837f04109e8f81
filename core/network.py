"""A basis with its weights: building one from settings, reading it, and putting boxes into it."""

from typing import NamedTuple

import numpy as np

from ..envs.compiled import kernel
from ..envs.task import Floats, Task
from .basis import Basis, activate, build_basis
from .experiment import Arrays
from .geometry import Geometry
from .lattice import MOST_SLOTS, layout, list_units
from .settings import Settings
from .staircase import Staircases
from .weights import OUTPUTS_PER_PLANE, Weights, count_planes, new_weights, output, read

_BYTES_PER_VECTOR = 32 + 16  # Its weights are copied while they are saved.
_BOOKKEEPING_BYTES = 1 + 8


class Network(NamedTuple):
    basis: Basis
    weights: Weights
    active: Staircases
    next_active: Staircases


def build_network(task: Task, geometry: Geometry) -> Network:
    basis, active, next_active = build_basis(
        geometry.grid_axes, geometry.box_axes, geometry.max_boxes, geometry.cutoff
    )
    slots = basis.grid.slots + geometry.max_boxes * basis.box.slots
    if slots >= MOST_SLOTS:
        raise ValueError(f"a network has at most {MOST_SLOTS:,} units, and this one needs {slots:,}")
    return Network(basis, new_weights(slots, 1 + len(task.action_ranges)), active, next_active)


def network_bytes(settings: Settings) -> int:
    """If every unit were visited."""
    task = settings.task
    grid, box = (
        layout([part.count_of(each) for each in task.dimensions]) for part in (settings.grid, settings.boxes)
    )
    slots = grid.slots + settings.max_boxes() * box.slots
    return slots * (count_planes(1 + len(task.action_ranges)) * _BYTES_PER_VECTOR + _BOOKKEEPING_BYTES)


@kernel
def _evaluate(network: Network, states: Floats, outputs: Floats) -> None:
    basis, weights, active, _ = network
    for row in range(len(states)):
        read(weights, active, activate(basis, states[row], active))
        for index in range(outputs.shape[1]):
            outputs[row, index] = output(weights, index)


def evaluate(network: Network, states: Floats) -> Floats:
    """For each state: V, then the actor's outputs, then zeros up to a whole number of planes."""
    outputs = np.empty((len(states), len(network.weights.gains)))
    _evaluate(network, np.ascontiguousarray(states, dtype=float), outputs)
    return outputs


def box_centres(network: Network) -> Floats:
    return network.basis.origins.T[1 : 1 + network.basis.box_count[0]].astype(float)


def put_box(network: Network, box: int, centre: Floats, keep_shape: bool) -> None:
    """Move a box, or add the next one. Its units start at 0, or from the network's outputs where they lie."""
    basis, weights = network.basis, network.weights
    slots, centres = list_units(basis.box)
    slots += basis.grid.slots + box * basis.box.slots
    start = evaluate(network, centre + centres) if keep_shape else np.zeros((len(slots), len(weights.gains)))
    weights.table[:, slots, :OUTPUTS_PER_PLANE] = start.reshape(len(slots), -1, OUTPUTS_PER_PLANE).swapaxes(
        0, 1
    )
    weights.visited[slots] = False
    basis.origins[:, 1 + box] = centre
    basis.box_count[0] = max(basis.box_count[0], box + 1)


def _saved_slots(network: Network) -> np.ndarray:
    """The grid's visited units, and all those of the boxes, whose weights need not start at 0."""
    basis = network.basis
    box_slots = basis.grid.slots + np.arange(int(basis.box_count[0]) * basis.box.slots)
    return np.concatenate([np.flatnonzero(network.weights.visited[: basis.grid.slots]), box_slots])


def save_network(network: Network) -> Arrays:
    """Between episodes there are no traces, so only weights are kept."""
    return {
        "box_centres": box_centres(network),
        "visited": np.packbits(network.weights.visited),
        "weights": network.weights.table[:, _saved_slots(network), :OUTPUTS_PER_PLANE],
    }


def restore_network(network: Network, saved: Arrays) -> None:
    basis, weights = network.basis, network.weights
    basis.box_count[0] = boxes = len(saved["box_centres"])
    basis.origins[:, 1 : 1 + boxes] = saved["box_centres"].T
    weights.visited[:] = np.unpackbits(saved["visited"], count=len(weights.visited))
    weights.table[:, _saved_slots(network), :OUTPUTS_PER_PLANE] = saved["weights"]
