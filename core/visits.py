"""How often the agent comes near a state, and how surprised it is there."""

from typing import NamedTuple

import numpy as np

from ..envs.task import Floats
from .geometry import Geometry, differences
from .memory import Memory, held
from .vector import Singles

_REFERENCE_VISITS = 128


class Surroundings(NamedTuple):
    density: Floats
    """The mean over recent visits of a Gaussian about the state, half a grid spacing wide."""
    td_error: Floats
    """Those visits' |δ|, weighted by that Gaussian."""


def square_distances(states: Floats, others: Floats, scales: Floats, periods: Floats) -> Singles:
    """From each state to each other one, with every dimension over its scale."""
    total = np.zeros((len(states), len(others)), np.float32)
    for index, scale in enumerate(scales):
        ours, theirs = ((each[:, index, None] / scale).astype(np.float32) for each in (states, others))
        total += np.square(differences(ours[:, None], theirs, periods[index, None] / scale)[..., 0])
    return total


def surroundings(states: Floats, memory: Memory, geometry: Geometry) -> Surroundings:
    visits = held(memory.visits)
    energies = square_distances(states, visits, geometry.spacings / 2, geometry.periods) / 2
    least = energies.min(axis=1, keepdims=True, initial=np.inf)
    nearness = np.exp(least - energies)  # Relative to the nearest visit, so that the sum cannot vanish.
    total = nearness.sum(axis=1)
    with np.errstate(invalid="ignore"):  # Before the first visit, both are unknown.
        return Surroundings(
            np.exp(-least[:, 0].astype(float)) * total / len(visits),
            np.einsum("sv,v->s", nearness, memory.visit_errors[: len(visits)]) / total,
        )


def describe(states: Floats, memory: Memory, geometry: Geometry) -> dict[str, Floats]:
    """Each state's surroundings, and the share of ordinary visited states that have less of each."""
    visits = held(memory.visits)
    ordinary = surroundings(visits[:: len(visits) // _REFERENCE_VISITS + 1], memory, geometry)
    columns = {}
    for name, values, usual in zip(
        ("visit_density", "td_error"), surroundings(states, memory, geometry), ordinary, strict=True
    ):
        columns[name] = values
        columns[f"{name}_rank"] = np.searchsorted(np.sort(usual), values) / max(len(usual), 1)
    return columns
