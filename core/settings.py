"""The actor-critic's settings. The defaults are the tuned preset's, before a task's own in `presets.py`."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from ..envs.registry import find_task
from ..envs.task import Dimension, Task
from .experiment import RunSettings, Section
from .kinds import DEFAULT_ENV
from .presets import with_preset

Count = Annotated[int, Field(ge=1, le=10_000)]
Share = Annotated[float, Field(ge=0, le=1)]


class Range(Section):
    """Either end may be left to the task. `[low, high]` says the same."""

    low: float | None = None
    high: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        is_pair = isinstance(given, list | tuple) and len(given) == 2
        return {"low": given[0], "high": given[1]} if is_pair else given


class GridSettings(Section):
    positions: Count = 5
    """Units along each position."""
    velocities: Count = 5
    """Units along each velocity."""
    counts: dict[str, Count] = Field(default_factory=dict)
    """Units along single dimensions, by name."""
    velocity_span: PositiveFloat = 1.0
    """The share of each velocity's range that the grid covers, about its middle."""
    ranges: dict[str, Range] = Field(default_factory=dict)
    """What the grid covers of single dimensions, by name."""
    narrow: dict[str, Annotated[float, Field(ge=0, lt=1)]] = Field(default_factory=dict)
    """By what share the spacing is narrower around the middle of single dimensions, by name."""
    width: Annotated[float, Field(ge=0.05, le=10)] = 0.5
    """A unit's standard deviation over the spacing, in the boxes too."""
    cutoff: Annotated[float, Field(ge=0, lt=1)] = 2e-3
    """Units less active than this share of the strongest may be skipped. 0 is exact."""

    def count_of(self, dimension: Dimension) -> int:
        return self.counts.get(
            dimension.name, self.velocities if dimension.kind == "velocity" else self.positions
        )

    def range_of(self, dimension: Dimension) -> tuple[float, float]:
        low, high, given = dimension.low, dimension.high, self.ranges.get(dimension.name, Range())
        if dimension.kind == "velocity" and math.isfinite(high - low):
            margin = (1 - self.velocity_span) * (high - low) / 2
            low, high = low + margin, high - margin
        return low if given.low is None else given.low, high if given.high is None else given.high


class LearnerSettings(Section):
    alpha: NonNegativeFloat = 0.45
    """The critic's learning rate."""
    beta: NonNegativeFloat = 0.75
    """The actor's learning rate."""
    tau: PositiveFloat = 2.6
    """Seconds over which rewards are discounted."""
    kappa: PositiveFloat = 0.3
    """Seconds over which traces fade."""
    horizon: PositiveFloat = 6.0
    """After about so many `kappa` a step's trace is dropped, and its change to the weights is final."""
    online: bool = False
    """Act on a step's change at once, rather than when it is final."""
    sigma: NonNegativeFloat = 1.3
    """The size of the exploration noise."""
    noise_hold: PositiveFloat = 0.02
    """Seconds between draws of the noise."""
    noise_memory: Annotated[float, Field(ge=0, lt=1)] = 0.85
    """The correlation between one draw of the noise and the next."""
    slope: PositiveFloat = 1.0
    """The gain inside the actor's tanh."""
    actor_decay: NonNegativeFloat = 0.035
    """How fast the actor's outputs fall toward 0, per second at a state. It keeps the noise effective."""
    cooling: NonNegativeFloat = 12_000
    """The episode by which `sigma` and `tau` are halfway to their cooled values. 0 keeps them constant."""
    cooled_sigma: Share = 0.2
    """The share of `sigma` that is left in the end."""
    cooled_tau: PositiveFloat = 0.55
    """The share of `tau` that is left in the end."""
    credit_fresh_noise: bool = True
    """Credit only the newly drawn part of the noise, not what lingers from earlier steps."""
    normalise: bool = True
    """Divide each step's change by Σb²."""
    actor_trace: bool = True
    """Give the actor an eligibility trace, like the critic's."""
    actor_learns_from_end: bool = True
    """A failure teaches the actor too, and a time-out is an ordinary step."""
    restarts: Share = 0.0
    """The share of episodes that begin at a state of an earlier one. They are not scored."""
    critical_restarts: Share = 0.0
    """The share of those restarts that begin just before a critical state."""
    agents: Annotated[int, Field(ge=1, le=64)] = 1
    """Agents take episodes in turn with one policy. Each has an exemplar, and every sample meets them all."""


class BoxSettings(Section):
    placement: Literal["none", "critical", "random", "visited", "td_error", "incremental"] = "none"
    """Nowhere, at critical states, or as a control decides. `critical` if any other box setting is given."""
    mu_match: PositiveFloat = 2.0
    """A sample must follow the exemplar more closely than this."""
    mu_critical: NonNegativeFloat = 5.2
    """It must then part from it more sharply than this: at most π/2 for each compared dimension."""
    mu_fire: NonNegativeFloat = 0.0
    """A box that fired no more than this since the last round is moved before a new one is added."""
    ld: PositiveFloat = 1.0
    """Seconds before a failure that are examined."""
    lm: PositiveFloat = 0.5
    """The first seconds of those, which are matched to the exemplar."""
    lp: PositiveFloat = 0.1
    """Seconds within which the parting must show."""
    short_episodes: bool = True
    """Shrink the three windows for episodes shorter than `ld`, rather than skip those."""
    every: Annotated[int, Field(ge=1)] = 500
    """Episodes between rounds."""
    samples: Count = 200
    """How many of the latest episodes a round examines."""
    size: Annotated[float, Field(ge=0.01, le=100)] = 0.7
    """A box reaches so many grid spacings each way."""
    positions: Count = 2
    """Units along each position in a box."""
    velocities: Count = 2
    """Units along each velocity in a box."""
    max: Annotated[int, Field(ge=0, le=100_000)] = 16
    """The most boxes. Once they are placed, those that fired least move, until `settle`."""
    max_units: Annotated[int, Field(ge=1)] | None = None
    """The most units in all, the grid's included."""
    per_round: Annotated[int, Field(ge=1)] = 2
    """The most boxes placed or moved in one round."""
    settle: Annotated[int, Field(ge=0)] | None = 3000
    """After this episode no box moves, since a move loses what the box has learned. Boxes are still added."""
    separation: NonNegativeFloat = 0.5
    """No box is placed within this share of another's reach from its centre."""
    keep_shape: bool = False
    """Start a box's weights from the value and policy where it lies, rather than at 0."""

    def may_move(self, episode: int) -> bool:
        return self.settle is None or episode <= self.settle

    def count_of(self, dimension: Dimension) -> int:
        if self.placement == "incremental":
            return 1
        return self.velocities if dimension.kind == "velocity" else self.positions


class Settings(RunSettings):
    env: str = DEFAULT_ENV
    preset: Literal["tuned", "thesis"] = "tuned"
    grid: GridSettings = GridSettings()
    learner: LearnerSettings = LearnerSettings()
    boxes: BoxSettings = BoxSettings()

    @property
    def task(self) -> Task:
        return find_task(self.env)

    def grid_units(self) -> int:
        return math.prod(map(self.grid.count_of, self.task.dimensions))

    def box_units(self) -> int:
        return math.prod(map(self.boxes.count_of, self.task.dimensions))

    def max_boxes(self) -> int:
        if self.boxes.placement == "none":
            return 0
        if self.boxes.max_units is None:
            return self.boxes.max
        return min(self.boxes.max, max(self.boxes.max_units - self.grid_units(), 0) // self.box_units())

    def restarts_at_critical_states(self) -> bool:
        return self.learner.restarts * self.learner.critical_restarts > 0

    def detects(self) -> bool:
        return self.boxes.placement == "critical" or self.restarts_at_critical_states()

    def unused(self) -> dict[str, str]:
        detection = {"mu_match", "mu_critical", "ld", "lm", "lp", "short_episodes", "samples"}
        idle = set() if self.detects() else set(detection)
        if self.boxes.placement == "none":
            idle |= (
                set(BoxSettings.model_fields) - detection - {"placement", "every" if self.detects() else ""}
            )
        if self.boxes.placement == "incremental":
            idle |= {"positions", "velocities", "separation"}
        unused = {f"boxes.{name}": f"boxes.placement is {self.boxes.placement}" for name in sorted(idle)}
        if not self.boxes.may_move(self.boxes.every):
            unused.setdefault("boxes.mu_fire", "boxes.settle comes before the first round")
        if not self.detects():
            unused["learner.agents"] = "no critical states are looked for"
        if not self.learner.restarts:
            unused["learner.critical_restarts"] = "learner.restarts is 0"
        if not self.learner.cooling:
            unused["learner.cooled_sigma"] = unused["learner.cooled_tau"] = "learner.cooling is 0"
        return unused

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        return with_preset(given) if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        names = [dimension.name for dimension in self.task.dimensions]
        for group in ("counts", "ranges", "narrow"):
            if unknown := sorted(set(getattr(self.grid, group)) - set(names)):
                raise ValueError(f"grid.{group}.{unknown[0]}: the dimensions are {', '.join(names)}")
        ranges = {dimension.name: self.grid.range_of(dimension) for dimension in self.task.dimensions}
        if unbounded := [name for name, (low, high) in ranges.items() if math.isinf(high - low)]:
            raise ValueError(
                f"{self.env} does not bound {', '.join(unbounded)}: "
                f"say what the grid should cover, as in grid.ranges.{unbounded[0]}=[-1,1]"
            )
        for name, (low, high) in ranges.items():
            if low >= high:
                raise ValueError(f"grid.ranges.{name} is [{low:g}, {high:g}]: low must be less than high")
        if self.boxes.placement != "none" and self.grid_units() > (self.boxes.max_units or math.inf):
            raise ValueError(
                f"boxes.max_units is {self.boxes.max_units}: the grid alone has {self.grid_units()}"
            )
        return self

    @model_validator(mode="after")
    def _check_against_task(self) -> Self:
        task, learner, boxes = self.task, self.learner, self.boxes
        if learner.kappa <= task.dt:
            raise ValueError(
                f"learner.kappa is {learner.kappa:g}: it must exceed the task's step, {task.dt:g} s"
            )
        if learner.restarts == 1:
            raise ValueError("learner.restarts is 1: it must be less, or no episode is scored")
        if learner.restarts and not task.restartable:
            raise ValueError(f"learner.restarts is {learner.restarts:g}: {self.env} cannot restart, so use 0")
        if not self.detects():
            return self
        sharpest = math.pi / 2 * sum(dimension.compared for dimension in task.dimensions)
        if boxes.mu_critical >= sharpest:
            raise ValueError(
                f"boxes.mu_critical is {boxes.mu_critical:g}: no divergence exceeds {sharpest:.4f}"
            )
        if not boxes.lp < boxes.ld >= boxes.lm:
            raise ValueError(
                f"boxes.lm is {boxes.lm:g} and boxes.lp {boxes.lp:g}: they must fit in boxes.ld, {boxes.ld:g}"
            )
        if not 2 * task.dt <= boxes.ld <= task.time_limit:
            raise ValueError(f"boxes.ld is {boxes.ld:g}: use {2 * task.dt:g} to {task.time_limit:g} s")
        return self
