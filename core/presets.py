"""Defaults that depend on the preset and the task, as changes to those in `settings.py`."""

import math
from typing import Any

from ..envs.registry import find_task
from .kinds import DEFAULT_ENV

Sections = dict[str, dict[str, Any]]

_THESIS: Sections = {
    "learner": {
        "alpha": 5.0,
        "beta": 10.0,
        "tau": 1.0,
        "kappa": 0.5,
        "online": True,
        "sigma": 0.5,
        "cooling": 0,
        "actor_decay": 0.0,
        "credit_fresh_noise": False,
        "noise_hold": 0.1,
        "noise_memory": 0.0,
        "slope": 1.0,
        "normalise": False,
        "actor_trace": False,
        "actor_learns_from_end": False,
    },
    "boxes": {
        "placement": "critical",
        "mu_match": 1e-2,
        "short_episodes": False,
        "every": 10_000,
        "samples": 1000,
        "size": 1.0,
        "positions": 3,
        "velocities": 2,
        "max": 647,
        "per_round": 647,
        "settle": None,
        "separation": 0.0,
    },
}

_BY_TASK: dict[tuple[str, str], Sections] = {
    ("thesis", "biped"): {"grid": {"positions": 7, "velocities": 5}},
    ("thesis", "cartpole"): {
        "grid": {"positions": 5, "velocities": 5},
        "learner": {"noise_hold": 0.4},
        "boxes": {"placement": "none", "every": 500, "samples": 100},
    },
    ("tuned", "biped"): {
        "grid": {"velocities": 3, "velocity_span": 0.3},
        "boxes": {
            "mu_match": 0.02,
            "mu_critical": 5.8,
            "size": 0.5,
            "velocities": 1,
            "max": 6,
            "every": 250,
            "samples": 100,
            "per_round": 1,
        },
    },
    ("tuned", "cartpole"): {
        "grid": {"positions": 6, "velocities": 6},
        "learner": {"cooling": 1000},
    },
}


def _for_any_task(env: str, preset: str) -> Sections:
    task = find_task(env)
    compared = sum(dimension.compared for dimension in task.dimensions)
    return {
        # Divergence is a sum over the compared dimensions. The thesis has four, and 6.0.
        "boxes": {"mu_critical": (1.5 if preset == "thesis" else 1.3) * compared},
        # With each further dimension, more of the activation lies in weak units.
        "grid": {"cutoff": 2e-3 * min(1, math.exp((8 - len(task.dimensions)) / 2))},
    }


def with_preset(given: dict[str, Any]) -> dict[str, Any]:
    """The settings as given, over the defaults of their preset and task."""
    env, preset = given.get("env", DEFAULT_ENV), given.get("preset", "tuned")
    if not isinstance(env, str) or not isinstance(preset, str):
        return given  # Validation will name the key.
    # Whoever describes boxes wants some.
    tuned: Sections = {"boxes": {"placement": "critical" if given.get("boxes") else "none"}}
    return over_defaults(
        given,
        _THESIS if preset == "thesis" else tuned,
        _for_any_task(env, preset),
        _BY_TASK.get((preset, env), {}),
    )


def over_defaults(given: dict[str, Any], *layers: Sections) -> dict[str, Any]:
    """Fill in what its sections leave out. A later layer outranks an earlier one."""
    merged = dict(given)
    for layer in reversed(layers):
        for section, defaults in layer.items():
            if isinstance(own := merged.get(section, {}), dict):
                merged[section] = defaults | own
    return merged
