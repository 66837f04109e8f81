"""Each function returns a matplotlib figure: change it as you like, and `savefig` it as SVG, PNG or PDF."""

from .curves import learning_curves, runs
from .detection import rounds, surroundings, thresholds
from .fronts import front, hypervolume, seeds
from .settings import effects, importance, plane
from .states import best_episodes, critical_states, parting
from .vision import robot_paths, skeleton

__all__ = [
    "best_episodes",
    "critical_states",
    "effects",
    "front",
    "hypervolume",
    "importance",
    "learning_curves",
    "parting",
    "plane",
    "robot_paths",
    "rounds",
    "runs",
    "seeds",
    "skeleton",
    "surroundings",
    "thresholds",
]
