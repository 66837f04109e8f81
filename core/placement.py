"""Which box goes where: the cap, the move rule, and the controls that stand in for critical states."""

from typing import NamedTuple

import numpy as np

from ..envs.task import Floats
from .geometry import Geometry, differences
from .memory import Memory, held
from .network import Network, box_centres, put_box
from .settings import BoxSettings
from .visits import square_distances, surroundings

_ACTIVE = 0.4  # Morimoto and Doya add a unit only where none is more active than this.


class Placed(NamedTuple):
    box: int
    moved: bool
    centre: Floats
    firing: float
    """Of a moved box, since the last round."""


class Placement(NamedTuple):
    boxes: list[Placed]
    covered: int
    """Centres left out because a box is there already."""
    dropped: int
    """Centres left out for want of a box."""


def _strongest_in_grid(states: Floats, geometry: Geometry) -> Floats:
    energies = np.zeros(len(states))
    for index, axis in enumerate(geometry.grid_axes):
        gaps = differences(states[:, None, index, None], axis.centres[:, None], geometry.periods[index, None])
        energies += np.square(gaps[..., 0] / axis.widths).min(axis=1) / 2
    return np.exp(-energies)


def control_centres(placement: str, memory: Memory, geometry: Geometry, rng: np.random.Generator) -> Floats:
    """Recently visited states, in the order in which a control would give them boxes."""
    states = held(memory.visits)[:, : len(geometry.periods)]
    if placement == "random" or not len(states):
        return rng.permutation(states)
    if placement == "visited":
        return states[np.argsort(-surroundings(states, memory, geometry).density, kind="stable")]
    errors = memory.visit_errors[: len(states)]
    order = np.argsort(-errors, kind="stable")
    if placement == "incremental":
        order = order[((errors > errors.mean()) & (_strongest_in_grid(states, geometry) < _ACTIVE))[order]]
    return states[order]


def _is_covered(centre: Floats, others: Floats, settings: BoxSettings, geometry: Geometry) -> bool:
    if settings.placement == "incremental":
        widths = np.concatenate([axis.widths for axis in geometry.box_axes])
        return bool(
            (np.exp(-square_distances(centre[None], others, widths, geometry.periods) / 2) >= _ACTIVE).any()
        )
    gaps = np.abs(differences(others, centre, geometry.periods))
    return bool((gaps < settings.separation * geometry.half_widths).all(axis=1).any())


def place_boxes(
    episode: int, centres: Floats, network: Network, firing: Floats, settings: BoxSettings, geometry: Geometry
) -> Placement:
    """Give the centres boxes in order: idle ones first, then new ones, then those that fired least."""
    count = len(box_centres(network))
    by_firing = np.argsort(firing[:count], kind="stable").tolist() if settings.may_move(episode) else []
    idle = int(np.count_nonzero(firing[:count] <= settings.mu_fire))
    supply = [*by_firing[:idle], *range(count, geometry.max_boxes), *by_firing[idle:]][: settings.per_round]

    placed: list[Placed] = []
    covered = 0
    for centre in centres:
        if len(placed) == len(supply):
            break
        if _is_covered(centre, box_centres(network), settings, geometry):
            covered += 1
            continue
        box = supply[len(placed)]
        put_box(network, geometry, box, centre, settings.keep_shape)
        placed.append(Placed(box, box < count, centre, float(firing[box])))
    firing[:] = 0
    return Placement(placed, covered, len(centres) - covered - len(placed))
