"""Which of our experiments trains a given task."""

from .experiment import Experiment

DEFAULT_ENV = "biped"


def experiment_for(env: str) -> type[Experiment]:
    from .actor_critic import ActorCritic  # Importing numba takes a while.

    return ActorCritic
