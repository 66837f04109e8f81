"""What a report is about: the answer of each sweep, and the settings that its figures follow."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..critical import detecting
from ..efficiency import DEFAULT_SHARE, Fewest, default_reference, fewest_of
from ..figures.style import Figure
from ..fronts import contenders, front_groups
from ..results import Group, Results

_MOST_CURVES = 5


class Panel(NamedTuple):
    """One figure of a report. An exported file is named after its title."""

    title: str
    caption: str
    draw: Callable[[], Figure]


class Answer(NamedTuple):
    results: Results
    reference: Group | None
    fewest: Fewest

    @property
    def group(self) -> Group | None:
        """The setting that reaches the target, or else the best one."""
        return self.fewest.group or next(reversed(front_groups(self.results)), None)


@dataclass(frozen=True)
class Story:
    sweeps: list[Results]
    score: float | None = None
    share: float | None = None

    @property
    def wanted_share(self) -> float:
        return DEFAULT_SHARE if self.share is None else self.share

    @cached_property
    def answers(self) -> list[Answer]:
        references = [default_reference(self.sweeps, each) for each in self.sweeps]
        return [
            Answer(results, reference, fewest_of(results, reference, self.score, self.share))
            for results, reference in zip(self.sweeps, references, strict=True)
        ]

    @cached_property
    def leaders(self) -> list[Group]:
        return [group for answer in self.answers if (group := answer.group)]

    @property
    def featured(self) -> Group | None:
        return next(iter(self.leaders), None)

    @property
    def is_one_run(self) -> bool:
        return len(self.sweeps) == len(self.sweeps[0].runs) == len(self.sweeps[0].trials) == 1

    @cached_property
    def detecting(self) -> Group | None:
        return detecting(self.sweeps, self.leaders)

    @cached_property
    def baseline(self) -> Group | None:
        return next(filter(None, (each.baseline() for each in self.sweeps)), None)

    def with_baseline(self, groups: Iterable[Group]) -> list[Group]:
        return list(dict.fromkeys([*groups, *filter(None, [self.baseline])]))

    @cached_property
    def reported(self) -> list[Group]:
        """Each sweep's front and baseline."""
        groups = (group for each in self.sweeps for group in [*_settings_shown(each), each.baseline()])
        return list(dict.fromkeys(filter(None, groups)))

    @cached_property
    def compared(self) -> list[Group]:
        """Few enough to tell their curves apart: each sweep's answer, or a spread over a single front."""
        groups = list(self.leaders)
        if len(self.sweeps) == 1 and groups:
            shown = _settings_shown(self.sweeps[0])
            spread = np.linspace(0, len(shown) - 1, min(len(shown), _MOST_CURVES)).round().astype(int)
            groups += [shown[index] for index in spread]
            groups.sort(key=lambda group: group.mean("units"))
        return self.with_baseline(groups)


def _settings_shown(results: Results) -> list[Group]:
    """All that was held out, even if it then fell behind; and all of a sweep that only compares a few."""
    rows = contenders(results).sort_values("units")
    if results.role == "holdout" or len(rows) <= _MOST_CURVES:
        return [results.trial(trial) for trial in rows["trial"]]
    return front_groups(results)
