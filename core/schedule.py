"""What each episode is given. It follows from the seed and the episode's number, so none of it is saved."""

import numpy as np
from numpy.typing import NDArray

from .episodes import EPISODE, FROM_CRITICAL, FROM_VISIT, OWN_START
from .settings import Settings

_TRAINING, _EVALUATION, _PERTURBATION = range(3)
_EVALUATION_EPISODES = 20
_PERTURBATION_SHARE = 0.005  # of each dimension's range, each way


def _seeds(seed: int, stream: int, numbers: NDArray[np.int64]) -> NDArray[np.uint32]:
    first, stride = np.random.SeedSequence([seed, stream]).generate_state(2)
    return first + (stride | 1) * numbers.astype(np.uint32)  # An odd stride never repeats.


def _is_due(count: NDArray[np.int64], share: float) -> NDArray[np.bool_]:
    """True for that share of consecutive counts, evenly spread."""
    return np.floor(count * share) > np.floor((count - 1) * share)


def training_episodes(settings: Settings, first: int, count: int) -> NDArray[np.void]:
    learner, boxes = settings.learner, settings.boxes
    episodes = np.zeros(count, EPISODE)
    episodes["number"] = numbers = first + np.arange(count)
    episodes["seed"] = _seeds(settings.seed, _TRAINING, numbers)

    heat = 1 / (1 + (numbers / learner.cooling) ** 2) if learner.cooling else 1
    noise_share = learner.cooled_sigma + (1 - learner.cooled_sigma) * heat
    episodes["sigma"] = learner.sigma * noise_share
    episodes["tau"] = learner.tau * (learner.cooled_tau + (1 - learner.cooled_tau) * heat)
    # What the actor learns goes with σ², and the decay that it works against must follow.
    episodes["actor_decay"] = learner.actor_decay * noise_share**2

    from_critical = _is_due(np.floor(numbers * learner.restarts), learner.critical_restarts)
    restart = np.where(from_critical, FROM_CRITICAL, FROM_VISIT)
    episodes["start"] = np.where(_is_due(numbers, learner.restarts), restart, OWN_START)

    until_round = -numbers % boxes.every
    episodes["sample_slot"] = np.where(settings.detects() & (until_round < boxes.samples), until_round, -1)
    return episodes


def evaluation_episodes(settings: Settings) -> tuple[NDArray[np.void], NDArray[np.float64]]:
    """Episodes without noise, and their slightly perturbed starts."""
    episodes = np.zeros(_EVALUATION_EPISODES, EPISODE)
    episodes["seed"] = _seeds(settings.seed, _EVALUATION, np.arange(len(episodes)))
    # The task's own ranges, so that every grid is evaluated from the same starts.
    spans = np.nan_to_num(
        [dimension.high - dimension.low for dimension in settings.task.dimensions], posinf=0
    )
    shifts = np.random.default_rng([settings.seed, _PERTURBATION]).uniform(-1, 1, (len(episodes), len(spans)))
    starts = np.tile(settings.task.blank_state(), (len(episodes), 1))
    starts[:, : len(spans)] += _PERTURBATION_SHARE * spans * shifts
    return episodes, starts
