"""What the scheduler and a back end say to each other."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..analysis.checkpoint import Position
from ..core.experiment import Tables


@dataclass(frozen=True)
class Assignment:
    """A stretch of one run, from its checkpoint or its start."""

    settings: dict[str, Any]
    until: int
    """The episode to pause or end at."""
    checkpoint: bytes | None
    keep_network: bool
    one_by_one: bool
    """On a last try, so that its rows reach the very episode that fails, however they were batched."""


@dataclass(frozen=True)
class Order:
    run_id: str
    seconds: float
    save: bool = False
    assignment: Assignment | None = None
    """Only in a stretch's first order. The worker keeps the experiment between orders."""


@dataclass(frozen=True)
class Report:
    run_id: str
    position: Position
    tables: Tables
    """The rows since the last report."""
    checkpoint: bytes | None
    arrived: bool
    """At `until`, or at the experiment's own end."""
    error: str | None
    busy_seconds: float
    code: dict[str, str]
    """The digests of the code that the worker runs."""


@dataclass(frozen=True)
class Loss:
    """A worker died in the middle of an order."""

    run_id: str
    cause: Literal["crash", "killed", "machine"]
    """Its own doing; someone else's, perhaps for want of memory; or its whole machine's going."""
    message: str


class Pool(ABC):
    """Workers that each hold one run at a time, and answer each order with one report or one loss."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many workers it has now."""

    @abstractmethod
    def largest_run_bytes(self) -> float:
        """No worker can ever hold a run that needs more."""

    @abstractmethod
    def reserve(self, run_id: str, memory_bytes: int) -> bool:
        """Give the run a worker, if one is free and the memory is there."""

    @abstractmethod
    def send(self, order: Order) -> None: ...

    @abstractmethod
    def wait(self, seconds: float) -> Sequence[Report | Loss]:
        """What has come in, after waiting at most that long for the first."""

    @abstractmethod
    def release(self, run_id: str) -> None:
        """Take back the run's worker, also a lost one. It has no order outstanding."""

    def expect(self, waiting_bytes: Sequence[int]) -> None:  # noqa: B027
        """Hear, about once a second, the memory of each run that could start now but has no worker."""

    def notices(self) -> list[str]:
        """What holds the sweep back now, and what the user can change."""
        return []

    def close(self) -> None:  # noqa: B027
        """End every worker."""

    def now(self) -> float:
        """Seconds on the clock that the workers live by."""
        return time.monotonic()
