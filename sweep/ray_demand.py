"""Telling the autoscaler of the runs that have no worker.

Each is an empty task that waits for the same resources. Ray's `request_resources` would outlive a driver that
is killed, and keep the machines running; it also holds one request for the whole cluster.
"""

import math
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import ray

from .ray_nodes import booking

# The autoscaler looks at no more at a time, and no more often.
_MOST_SHOWN = 1000
_REFRESH_SECONDS = 5.0


class Demand:
    def __init__(self) -> None:
        self._stand_in: Any = ray.remote(num_cpus=1, max_retries=0)(lambda: None)
        self._waiting: dict[int, list[Any]] = {}
        self._shown_at = -math.inf

    def show(self, memory_bytes: Sequence[int]) -> None:
        if time.monotonic() - self._shown_at >= _REFRESH_SECONDS:
            self._shown_at = time.monotonic()
            self._match(Counter(map(booking, memory_bytes[:_MOST_SHOWN])))

    def withdraw(self) -> None:
        self._match(Counter())

    def _match(self, wanted: Counter[int]) -> None:
        for memory in {*wanted, *self._waiting}:
            tasks = self._waiting.get(memory, [])
            _, tasks = ray.wait(tasks, num_returns=max(1, len(tasks)), timeout=0)
            while len(tasks) > wanted[memory]:
                ray.cancel(tasks.pop())
            stand_in = self._stand_in.options(memory=memory)
            self._waiting[memory] = tasks + [stand_in.remote() for _ in range(wanted[memory] - len(tasks))]
