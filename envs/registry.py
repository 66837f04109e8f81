"""From the `env` setting to its task."""

from .biped import BIPED
from .cartpole import CARTPOLE
from .task import Task

BUILT_IN = {"biped": BIPED, "cartpole": CARTPOLE}


def find_task(env: str) -> Task:
    if env not in BUILT_IN:
        raise ValueError(f"{env!r} is not a task; use one of {', '.join(BUILT_IN)}")
    return BUILT_IN[env]
