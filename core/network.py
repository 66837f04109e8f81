"""A basis with its weights: building one from settings, reading it, and putting boxes into it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..envs.compiled import kernel, typed_once
from ..envs.task import Floats
from .basis import Basis, Sizes, build_basis, count_sizes
from .experiment import Arrays
from .geometry import Geometry
from .lattice import MOST_SLOTS, list_units
from .recent import START, Recent, arrive, count_blocks, new_recent, output, recent_bytes
from .settings import Settings
from .vector import Singles, aligned_zeros
from .weights import OUTPUTS_PER_PLANE, count_planes


class Network(NamedTuple):
    basis: Basis
    table: Singles
    recent: Recent


def _shape(settings: Settings) -> tuple[Sizes, int, int]:
    """The sizes, the outputs up to a whole number of planes, and the blocks of recent steps."""
    task = settings.task
    grid, box = (
        [part.count_of(each) for each in task.dimensions] for part in (settings.grid, settings.boxes)
    )
    steps_to_fade = settings.learner.horizon * settings.learner.kappa / task.dt
    return (
        count_sizes(grid, box, settings.max_boxes()),
        count_planes(1 + len(task.action_ranges)) * OUTPUTS_PER_PLANE,
        count_blocks(min(steps_to_fade, task.max_steps + 1)),
    )


def build_network(settings: Settings, geometry: Geometry) -> Network:
    sizes, outputs, blocks = _shape(settings)
    if sizes.slots >= MOST_SLOTS:
        raise ValueError(f"a network has at most {MOST_SLOTS:,} units, and this one needs {sizes.slots:,}")
    return Network(
        build_basis(geometry.grid_axes, geometry.box_axes, sizes, settings.grid.cutoff),
        aligned_zeros(count_planes(outputs), sizes.slots, OUTPUTS_PER_PLANE),
        new_recent(sizes, outputs, blocks, settings.learner.online),
    )


def network_bytes(settings: Settings) -> int:
    """If every unit were visited. The weights are copied while they are saved."""
    sizes, outputs, blocks = _shape(settings)
    return sizes.slots * (2 * 4 * outputs + 1) + recent_bytes(sizes, outputs, blocks)


@typed_once
@kernel
def _evaluate(network: Network, states: Floats, outputs: Floats) -> None:
    basis, table, recent = network
    for row in range(len(states)):
        here = arrive(recent, basis, table, states[row], 0, START, False)
        for index in range(np.uint64(outputs.shape[1])):
            outputs[row, index] = output(recent, here, index)


def evaluate(network: Network, states: Floats) -> Floats:
    """For each state: V, then the actor's outputs, then zeros up to a whole number of planes."""
    outputs = np.empty((len(states), len(network.recent.changes)))
    _evaluate(network, np.ascontiguousarray(states, dtype=float), outputs)
    return outputs


def box_centres(network: Network) -> Floats:
    return network.basis.origins.T[1 : 1 + network.basis.box_count[0]].astype(float)


def put_box(network: Network, geometry: Geometry, box: int, centre: Floats, keep_shape: bool) -> None:
    """Move a box, or add the next one. Its units start at 0, or from the network's outputs where they lie."""
    basis, table = network.basis, network.table
    slots, centres = list_units(geometry.box_axes)
    slots += basis.grid.slots + box * basis.box.slots
    table[:, slots] = (
        evaluate(network, centre + centres).reshape(len(slots), -1, OUTPUTS_PER_PLANE).swapaxes(0, 1)
        if keep_shape
        else 0
    )
    basis.origins[:, 1 + box] = centre
    basis.box_count[0] = max(basis.box_count[0], box + 1)


def _wide_units(network: Network) -> NDArray[np.complex128]:
    """Plane by slot. As one wide number, a unit is tested and copied several times faster than as four."""
    return network.table.view(np.complex128)[..., 0]


def visited(network: Network) -> NDArray[np.bool_]:
    """Which slots have a weight other than 0."""
    return np.logical_or.reduce(_wide_units(network))


def save_network(network: Network) -> Arrays:
    units, changed = _wide_units(network), visited(network)
    kept = units[np.broadcast_to(changed, units.shape)]  # A mask of one axis would be expanded to indices.
    return {
        "box_centres": box_centres(network),
        "visited": np.packbits(changed),
        "weights": kept.view(np.float32).reshape(len(units), -1, OUTPUTS_PER_PLANE),
    }


def restore_network(network: Network, saved: Arrays) -> None:
    basis, table = network.basis, network.table
    basis.box_count[0] = boxes = len(saved["box_centres"])
    basis.origins[:, 1 : 1 + boxes] = saved["box_centres"].T
    table[:, np.unpackbits(saved["visited"], count=table.shape[1]).view(np.bool_)] = saved["weights"]
