"""Which of our experiments trains a given task."""

from .experiment import Experiment

DEFAULT_ENV = "biped"


def experiment_for(env: str) -> type[Experiment]:
    from ..envs.vision.tasks import TRAINED  # Importing numba takes a while.

    if env in TRAINED:
        from .vision.experiment import DirectVision

        return DirectVision
    from .actor_critic import ActorCritic

    return ActorCritic
