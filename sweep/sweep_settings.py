"""The `sweep` section of a sweep file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from ..analysis.folder import Direction
from ..core.experiment import Section
from ..envs.errors import BadInputError
from .reader import by_path
from .space import Range, read_space
from .validation import validate

DEFAULT_TRIALS = 60
MAX_TRIALS = 100_000
MAX_SEEDS = 1000
HOLDOUT_OFFSET = 1_000_000
"""Hold-out seeds begin this far above the search seeds, so that more of either never meet."""


class SweepSettings(Section):
    trials: Annotated[int, Field(ge=1, le=MAX_TRIALS)] | None = None
    hours: Annotated[float, Field(gt=0)] | None = None
    """Wall time after which no trial is started."""
    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS)] = 3
    holdout_seeds: Annotated[int, Field(ge=0, le=MAX_SEEDS)] = 10
    parallel_trials: Annotated[int, Field(ge=1, le=MAX_TRIALS)] = 8
    """Trial i sees the results up to i minus this, so that workers and finishing order change nothing."""
    sampler: Literal["tpe", "random", "grid"] = "tpe"
    early_stopping: bool = False
    retries: Annotated[int, Field(ge=0, le=100)] = 2
    checkpoint_seconds: Annotated[float, Field(gt=0)] = 30.0
    start_from: str | None = None
    objectives: dict[str, Direction] = Field(default={"score": "max", "units": "min"})
    space: dict[str, Range | list[Any]] = Field(default={})
    baseline: dict[str, Any] = Field(default={})
    first: list[dict[str, Any]] = Field(default=[])

    @property
    def trial_limit(self) -> int | None:
        open_ended = self.hours is not None or self.sampler == "grid"
        return self.trials or (None if open_ended else DEFAULT_TRIALS)


def read_sweep(values: Mapping[str, Any]) -> SweepSettings:
    """From the leaves under `sweep`. Three of its groups have dotted paths for keys, so they stay flat."""
    groups: dict[str, Any] = {name: under(name, values) for name in ("objectives", "space", "baseline")}
    groups["space"] = read_space(groups["space"])
    rest = {path: value for path, value in values.items() if path.partition(".")[0] not in groups}
    first = rest.pop("first", None) or []
    if not isinstance(first, list) or not all(isinstance(entry, Mapping) for entry in first):
        raise BadInputError(f"sweep.first={first!r}: should be a list such as [{{grid.positions: 5}}].")
    rest["first"] = [by_path(entry) for entry in first]
    return validate(SweepSettings, rest | {name: group for name, group in groups.items() if group}, "sweep.")


def under(group: str, values: Mapping[str, Any]) -> dict[str, Any]:
    if values.get(group) not in (None, {}):
        raise BadInputError(f"{group}={values[group]!r}: should be a group of `key: value` pairs.")
    prefix = f"{group}."
    return {path.removeprefix(prefix): value for path, value in values.items() if path.startswith(prefix)}
