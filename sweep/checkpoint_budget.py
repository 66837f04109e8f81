"""When a run may send a checkpoint, so that all of them together keep within a bandwidth."""

import math
import statistics
from collections import deque

BYTES_PER_SECOND = 50 * 10**6


class CheckpointBudget:
    def __init__(self, shortest_interval: float) -> None:
        self._shortest_interval = shortest_interval
        self._sizes: deque[int] = deque(maxlen=32)
        self._spent_until = -math.inf

    def note(self, size: int) -> None:
        if not self._sizes:  # The first was charged for all of its run's memory, which may be minutes' worth.
            self._spent_until = -math.inf
        self._sizes.append(size)

    def grant(self, now: float, unsaved_seconds: float, runs: int, most_bytes: int) -> bool:
        """The interval gives each run its share, and the spacing keeps those that began together apart."""
        size = statistics.fmean(self._sizes or [0])
        interval = max(self._shortest_interval, size * runs / BYTES_PER_SECOND)
        if unsaved_seconds < interval or now < self._spent_until:
            return False
        self._spent_until = max(self._spent_until, now - 1.0) + (size or most_bytes) / BYTES_PER_SECOND
        return True
