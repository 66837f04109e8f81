"""The settings of a direct-vision run. The classes hold the defaults for FIL on the target tasks."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..experiment import RunSettings, Section
from ..presets import over_defaults

Penalty = Annotated[float, Field(ge=0, le=1)]
Noise = Annotated[float, Field(ge=0, le=2)]
Episodes = Annotated[int, Field(ge=0, le=10_000_000)]

_FOR_BACKPROP = {"learner": {"rate": 0.8}}
# The memory of the side is faint: more noise hides it, and harder forgetting erases it.
_FOR_THE_LINE = {"learner": {"noise": 0.8}, "fil": {"beta": 3e-5, "j2_epsilon": 7e-5, "j3_epsilon": 1e-3}}


class NetworkSettings(Section):
    recurrent: bool = True
    """Whether the inputs include the previous hidden activity and the last four wheel commands."""
    hidden: Annotated[int, Field(ge=1, le=2000)] = 30
    prune_below: Annotated[float, Field(gt=0)] = 0.01
    """Pruning removes the weights that are smaller than this."""


class LearnerSettings(Section):
    rule: Literal["fil", "backprop"] = "fil"
    rate: Annotated[float, Field(gt=0, le=100)] = 0.2
    """η."""
    gamma: Annotated[float, Field(ge=0, le=1)] = 0.95
    noise: Noise = 1.6
    """The most that exploration adds to a wheel command until a test passes."""
    shaping: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    """Reward for each millimetre of approach to the target."""
    give_up: Annotated[Episodes, Field(ge=1)] = 5000
    """A run that has passed no test after this many episodes ends."""


class FilSettings(Section):
    noise: Noise = 0.8
    """Exploration in J2 and J3, where much of it keeps small weights from settling at zero."""
    beta: Penalty = 3e-4
    """β: the pull of hidden units towards rest, in J2 and J3."""
    j2_epsilon: Penalty = 1e-4
    """ε: the pull of every weight towards zero."""
    j2_episodes: Episodes = 2000
    j3_epsilon: Penalty = 3e-3
    """ε: the pull of small weights towards zero."""
    j3_episodes: Episodes = 1000
    theta_beta: Annotated[float, Field(ge=0)] = 0.1
    """θβ: J3 pulls only the units that are this close to rest."""
    theta_epsilon: Annotated[float, Field(ge=0)] = 0.1
    """θε: J3 pulls only the weights that are smaller than this."""


class StoppingSettings(Section):
    every: Annotated[Episodes, Field(ge=1)] = 20
    """Episodes between tests. Phases change only at a test."""
    starts: Annotated[int, Field(ge=1, le=100_000)] = 100
    """A test passes when the robot succeeds from every one of this many fresh starts."""


class VisionSettings(RunSettings):
    env: Literal["vision-search", "vision-reach", "vision-search-reach", "vision-line"] = (
        "vision-search-reach"
    )
    network: NetworkSettings = NetworkSettings()
    learner: LearnerSettings = LearnerSettings()
    fil: FilSettings = FilSettings()
    test: StoppingSettings = StoppingSettings()

    @model_validator(mode="before")
    @classmethod
    def _dependent_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        learner = given.get("learner")
        if isinstance(learner, dict) and learner.get("rule") == "backprop":
            given = over_defaults(given, _FOR_BACKPROP)
        return over_defaults(given, _FOR_THE_LINE) if given.get("env") == "vision-line" else given

    @model_validator(mode="after")
    def _episodes_cover_the_phases(self) -> Self:
        if "episodes" not in self.model_fields_set:
            phases = [self.learner.give_up]
            if self.learner.rule == "fil":
                phases += [self.fil.j2_episodes, self.fil.j3_episodes]
            tests = sum(max(math.ceil(phase / self.test.every), 1) for phase in phases)
            object.__setattr__(self, "episodes", tests * self.test.every)  # Settings are frozen.
        return self

    def unused(self) -> dict[str, str]:
        unused: dict[str, str] = {}
        if self.learner.rule == "backprop":
            unused |= {f"fil.{name}": "learner.rule is backprop" for name in FilSettings.model_fields}
        if self.env in ("vision-search", "vision-line"):
            unused["learner.shaping"] = f"{self.env} has no target to approach"
        return unused
