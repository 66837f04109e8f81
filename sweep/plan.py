"""A request, checked in full before any work."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from ..analysis.tables import RUNS, setting_column
from ..envs import user_files
from ..envs.errors import BadInputError
from .reader import Request
from .rehearsal import rehearse
from .setting import Setting, resolve
from .space import Axis
from .sweep_settings import HOLDOUT_OFFSET, SweepSettings, read_sweep, under
from .validation import known_paths, unknown_key

Command = Literal["train", "run"]

_PROBES = 20
_NOT_SEARCHABLE = {"seed": "sweep.seeds sets how many seeds a trial gets", "experiment": "a sweep has one"}


@dataclass(frozen=True)
class Plan:
    command: Command
    given: dict[str, Any]
    """The experiment's settings as the user wrote them."""
    sweep: SweepSettings
    base_folder: Path

    def setting(self, changes: Mapping[str, Any]) -> Setting:
        return resolve(
            self.given, changes, "episodes" in self.sweep.space or "episodes" in self.sweep.baseline
        )

    @cached_property
    def base(self) -> Setting:
        return self.setting({})

    @cached_property
    def baseline(self) -> Setting | None:
        return self.setting(self.sweep.baseline) if self.sweep.baseline else None

    @cached_property
    def axes(self) -> dict[str, Axis]:
        return {
            path: Axis(path, written, self.base.types(path)) for path, written in self.sweep.space.items()
        }

    @cached_property
    def first(self) -> list[dict[str, Any]]:
        """The values to try first. What an entry leaves out is as in the rest of the file."""
        settings = [self.setting(entry) for entry in self.sweep.first]
        return [self.searched_values(setting.values) for setting in settings]

    @property
    def search_seeds(self) -> range:
        return range(self.base.model.seed, self.base.model.seed + self.sweep.seeds)

    @property
    def holdout_seeds(self) -> range:
        start = self.base.model.seed + HOLDOUT_OFFSET
        return range(start, start + self.sweep.holdout_seeds)

    def is_baseline(self, setting: Setting) -> bool:
        return self.baseline is not None and self.baseline.identity == setting.identity

    def searched_values(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {path: settings[path] for path in self.axes if path in settings}


def make_plan(command: Command, request: Request) -> Plan:
    user_files.look_first_in(request.base_folder)
    sweep = read_sweep(under("sweep", request.values))
    given = {path: value for path, value in request.values.items() if path.partition(".")[0] != "sweep"}
    if command == "train":
        sweep = SweepSettings(
            trials=1,
            seeds=1,
            holdout_seeds=0,
            retries=sweep.retries,
            checkpoint_seconds=sweep.checkpoint_seconds,
        )
    plan = Plan(command, given, sweep, request.base_folder)
    if max(plan.search_seeds.stop, plan.holdout_seeds.stop if plan.holdout_seeds else 0) > 2**63:
        raise BadInputError(f"seed={plan.base.model.seed}: a sweep's first seed should be below 9e18.")
    examples = [plan.base, *_check_space(plan)]
    _check_one_kind_of_task(plan, [*examples, *_check_named_settings(plan)])
    _check_objectives(plan, examples)
    return plan


def _check_space(plan: Plan) -> list[Setting]:
    """Each end and choice has to work, and each axis to matter, with some values of the others."""
    for path in plan.sweep.space:
        if path in _NOT_SEARCHABLE:
            raise BadInputError(f"sweep.space.{path} cannot be searched: {_NOT_SEARCHABLE[path]}.")
        if not plan.base.types(path):
            raise unknown_key(path, known_paths(plan.base.kind.Settings), "sweep.space.")
    examples = []
    for path, axis in plan.axes.items():
        examples += [next(_valid_probes(plan, path, value)) for value in axis.extremes()]
        reasons = (probe.model.unused().get(path) for probe in _valid_probes(plan, path, axis.extremes()[0]))
        if (reason := next(reasons)) and all(reasons):
            raise BadInputError(f"sweep.space.{path} would have no effect: {reason.rstrip('.')}.")
        if plan.sweep.sampler == "grid" and not axis.step:
            raise BadInputError(f"sweep.space.{path}: the grid sampler needs a list, or a range with a step.")
    return examples


def _valid_probes(plan: Plan, path: str, value: Any) -> Iterator[Setting]:
    """Settings with that value: the file's own, then with each other extreme, then with mixtures of them."""
    others = {other: axis.extremes() for other, axis in plan.axes.items() if other != path}
    draws = random.Random(0)
    probes: list[dict[str, Any]] = [{}]
    probes += [{other: extreme} for other, extremes in others.items() for extreme in extremes]
    probes += [{other: draws.choice(ends) for other, ends in others.items()} for _ in range(_PROBES)]
    faults = []
    for probe in probes:
        try:
            yield plan.setting(probe | {path: value})
        except BadInputError as fault:
            faults.append(fault)
    if len(faults) == len(probes):
        raise BadInputError(f"sweep.space.{path} reaches {value!r}, which is not allowed.\n{faults[0]}")


def _check_named_settings(plan: Plan) -> list[Setting]:
    named = [("sweep.baseline", plan.sweep.baseline), *(("sweep.first", entry) for entry in plan.sweep.first)]
    settings = []
    for name, changes in named:
        try:
            settings.append(plan.setting(changes))
        except BadInputError as fault:
            raise BadInputError(f"In {name}: {fault}") from None
        fixed = (
            changes.keys() - plan.axes.keys() if name == "sweep.first" else changes.keys() & _NOT_SEARCHABLE
        )
        if fixed:
            raise BadInputError(f"{name} cannot set {min(fixed)}, which is the same in every trial.")
    return settings


def _check_one_kind_of_task(plan: Plan, settings: list[Setting]) -> None:
    """A front ranks all trials by one score, and the results name one set of dimensions."""
    own = plan.base.outline
    for setting in settings:
        other = setting.outline
        if (other.score_label, other.state_labels) != (own.score_label, own.state_labels):
            raise BadInputError(
                f"A sweep cannot mix tasks with different scores or dimensions: here {own.score_label} of "
                f"{plan.base.values.get('env', 'one')}, and {other.score_label} of "
                f"{setting.values.get('env', 'another')}. Give each a sweep of its own."
            )


def _check_objectives(plan: Plan, examples: list[Setting]) -> None:
    columns = [field.name for field in RUNS if field.type in (pa.int64(), pa.float64())]
    columns += [
        setting_column(path) for path, value in plan.base.values.items() if type(value) in (int, float)
    ]
    if any(map(user_files.is_reference, plan.base.values.values())) or plan.sweep.objectives.keys() - columns:
        columns += rehearse(examples)
    if unknown := plan.sweep.objectives.keys() - columns:
        raise unknown_key(min(unknown), columns, "sweep.objectives.")
    if plan.sweep.early_stopping and plan.sweep.objectives.get("score") != "max":
        raise BadInputError("sweep.early_stopping judges the score, so sweep.objectives needs `score: max`.")
