"""Which setting to try next. The answer depends on the trial's number and the results it may see alone."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..envs.errors import BadInputError
from .plan import Plan
from .setting import Setting
from .trial import Trial

if TYPE_CHECKING:
    from .sampling import Sampler

Values = dict[str, Any]

_GUIDED_DRAWS = 3
_RANDOM_DRAWS_BEFORE_LISTING = 30
_RANDOM_DRAWS = 1000


class Search:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._tried: set[str] = set()
        self._finite = all(axis.step for axis in plan.axes.values())
        # Whatever these two have passed is tried or not allowed, so they never need to start again.
        self._first = iter(plan.first)
        self._listed = self._every_point() if self._finite else iter(())

    @property
    def size(self) -> float:
        """No more settings than this can be proposed."""
        points = math.prod(axis.size for axis in self._plan.axes.values()) if self._finite else math.inf
        return points + len(self._plan.first)

    def note(self, setting: Setting) -> None:
        self._tried.add(setting.identity)

    def propose(self, trials: Sequence[Trial]) -> Trial | None:
        """The trial that follows those, or None if the space is exhausted."""
        for values in itertools.chain(self._first, self._draws(trials), self._listed):
            try:
                setting = self._plan.setting(values)
            except BadInputError:  # Values that are each allowed may still clash.
                continue
            if setting.identity not in self._tried:
                return Trial(len(trials), values, setting)
        return None

    def _draws(self, trials: Sequence[Trial]) -> Iterator[Values]:
        if not self._plan.axes or self._plan.sweep.sampler == "grid":
            return
        if self._plan.sweep.sampler == "tpe":
            yield from itertools.islice(self._sampler.guided(trials), _GUIDED_DRAWS)
        count = _RANDOM_DRAWS_BEFORE_LISTING if self._finite else _RANDOM_DRAWS
        yield from itertools.islice(self._sampler.random(len(trials)), count)

    @cached_property
    def _sampler(self) -> "Sampler":
        from .sampling import Sampler  # Optuna takes a while to import, and `train` has no use for it.

        return Sampler(self._plan)

    def _every_point(self) -> Iterator[Values]:
        axes = self._plan.axes
        for index in range(math.prod(axis.size for axis in axes.values())):
            values = {}
            for path, axis in reversed(axes.items()):
                index, place = divmod(index, axis.size)
                values[path] = axis.value(axis.point(place))
            yield dict(sorted(values.items()))
