"""From the `env` setting to its task."""

import difflib

import gymnasium

from . import user_files
from .biped import BIPED
from .cartpole import CARTPOLE
from .errors import BadInputError
from .gymnasium_tasks import registered_task
from .task import Task
from .user_tasks import user_task
from .vision.tasks import TRAINED

BUILT_IN = {"biped": BIPED, "cartpole": CARTPOLE}


def find_task(env: str) -> Task:
    if env in BUILT_IN:
        return BUILT_IN[env]
    if user_files.is_reference(env):
        return user_task(env)
    if env in gymnasium.registry or ":" in env:  # Gymnasium's MODULE:ID imports the module first.
        return registered_task(env)
    nearest = difflib.get_close_matches(env, [*BUILT_IN, *TRAINED, *gymnasium.registry], n=1)
    raise BadInputError(
        f"env: {env!r} is no task. Use {', '.join([*BUILT_IN, *TRAINED])}, a Gymnasium id, or FILE.py:NAME."
        + (f" Did you mean {nearest[0]}?" if nearest else "")
    )
