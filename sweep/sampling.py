"""Optuna's samplers, seeded for each trial and shown our own rows, so that a resume changes nothing."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from .plan import Plan
from .space import Axis
from .trial import Trial


class _History(optuna.storages.InMemoryStorage):
    """A study's trials are whatever we put here. Telling it thousands of them anew would take seconds."""

    shown: Sequence[FrozenTrial] = ()

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        return [trial for trial in self.shown if states is None or trial.state in states]


class Sampler:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._space = {path: _distribution(axis) for path, axis in plan.axes.items()}
        self._history = _History()
        directions = [optuna.study.StudyDirection.MINIMIZE] * len(plan.sweep.objectives)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(
            optuna.logging.WARNING
        )  # It would announce a study that users never see.
        study_id = self._history.create_new_study(directions, "sweep")
        optuna.logging.set_verbosity(verbosity)
        self._asking = self._history.get_trial(self._history.create_new_trial(study_id))
        self._seen: list[FrozenTrial | None] = []
        self._unseen: dict[int, FrozenTrial | None] = {}

    def guided(self, trials: Sequence[Trial]) -> Iterator[dict[str, Any]]:
        """TPE's proposals to follow those trials. It has none until ten of them have results."""
        visible = max(0, len(trials) - self._plan.sweep.parallel_trials + 1)
        self._seen += [self._frozen(trial, finished=True) for trial in trials[len(self._seen) : visible]]
        # The others count as running even if they have finished, and the sampler keeps away from them.
        self._unseen = {
            trial.number: self._unseen.get(trial.number) or self._frozen(trial, finished=False)
            for trial in trials[visible:]
        }
        self._history.shown = [trial for trial in (*self._seen, *self._unseen.values()) if trial]
        sampler = TPESampler(seed=self._seed(len(trials)), multivariate=True)
        study = optuna.Study("sweep", self._history, sampler)
        while numbers := sampler.sample_relative(study, self._asking, self._space):
            yield self._values(numbers)

    def random(self, number: int) -> Iterator[dict[str, Any]]:
        sampler = RandomSampler(seed=self._seed(number))
        study = optuna.Study("sweep", self._history, sampler)
        while True:
            yield self._values(
                {
                    path: sampler.sample_independent(study, self._asking, path, each)
                    for path, each in self._space.items()
                }
            )

    def _seed(self, number: int) -> int:
        return int(np.random.SeedSequence([self._plan.base.model.seed, number]).generate_state(1)[0])

    def _values(self, numbers: dict[str, Any]) -> dict[str, Any]:
        return {path: axis.value(numbers[path]) for path, axis in self._plan.axes.items()}

    def _frozen(self, trial: Trial, finished: bool) -> FrozenTrial | None:
        """None for a trial outside the space, as one that the user or an earlier sweep chose may be."""
        numbers = {path: self._plan.axes[path].number(value) for path, value in trial.values.items()}
        if len(numbers) < len(self._space) or None in numbers.values():
            return None
        losses = trial.losses if finished else ()
        # TPE ranks a pruned trial below every complete one. A failed one it would forget, and propose again.
        state = TrialState.COMPLETE if losses else TrialState.PRUNED if finished else TrialState.RUNNING
        return FrozenTrial(
            number=self._asking.number + 1 + trial.number,
            trial_id=self._asking.number + 1 + trial.number,
            state=state,
            value=None,
            values=losses or None,
            datetime_start=None,
            datetime_complete=None,
            params=numbers,
            distributions=self._space,
            user_attrs={},
            system_attrs={},
            intermediate_values={},
        )


def _distribution(axis: Axis) -> BaseDistribution:
    if axis.choices is not None:
        return CategoricalDistribution(range(len(axis.choices)))
    if axis.whole:
        return IntDistribution(round(axis.low), round(axis.high), axis.log, round(axis.step))
    return FloatDistribution(axis.low, axis.high, axis.log, axis.step or None)
