"""The contract between a sweep and what it trains. Our learners and users' own all meet it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

Rows = Mapping[str, NDArray[Any]]
"""Columns of equal length, by name."""

Tables = dict[str, Rows]
"""Rows by table name. The sweep adds `run_id`."""

Arrays = dict[str, NDArray[Any]]
"""A saved experiment: arrays that `numpy.savez` stores without pickling."""

Status = Literal["running", "complete", "diverged"]


class Section(BaseModel):
    """A group of settings. Every leaf is a number, a flag, a text or None, and so can be searched."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class RunSettings(Section):
    """What every run has."""

    episodes: Annotated[int, Field(ge=1, le=100_000_000)] = 200_000
    """The most episodes to train for. It changes nothing else: a longer run begins with the shorter one."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0

    def unused(self) -> dict[str, str]:
        """Dotted paths that have no effect given the other settings, each with the reason."""
        return {}


class Outline(NamedTuple):
    """What is known of a run before anything is allocated."""

    units: int
    """The most that it can end with."""
    memory_bytes: int
    """Beyond the interpreter and its libraries."""
    worst_score: float
    score_label: str = "score"
    state_labels: tuple[str, ...] = ()
    """For figures: each entry of a recorded state, with its unit."""
    longest_episode: int = 0
    """In steps, if there is a limit. It bounds the cost that a dry run estimates."""


class Experiment(ABC):
    """One setting trained with one seed.

    Its rows depend on the settings alone: not on how the episodes are split over calls to `advance`, nor on
    a `save` and `restore` between two calls, nor on calls to `summary`.
    """

    Settings: ClassVar[type[RunSettings]] = RunSettings

    status: Status = "running"
    """Set by an experiment that finishes before its episodes are spent, or whose numbers blow up."""

    @abstractmethod
    def __init__(self, settings: Any) -> None:
        """Build the untrained learner from an instance of `Settings`."""

    @classmethod
    @abstractmethod
    def outline(cls, settings: Any) -> Outline: ...

    @abstractmethod
    def advance(self, episodes: int) -> Tables:
        """Train for that many more episodes, or until `status` changes, and return the new rows.

        `episodes` has a row for each: `score`, `steps` and `units`, and optionally `total_reward`,
        `td_error`, `ending` and `restarted`. The sweep numbers them from 1.
        """

    @abstractmethod
    def summary(self) -> dict[str, float]:
        """The run's figures so far: `score` and `units`, and any others for the `runs` table."""

    def final_tables(self) -> Tables:
        """Rows that describe the run as it stands, and that a longer run replaces."""
        return {}

    @abstractmethod
    def save(self) -> Arrays:
        """All that `restore` needs, random state included."""

    @abstractmethod
    def restore(self, saved: Arrays) -> None:
        """Bring a newly built experiment to where `save` was called."""
