"""A run's CPU time, without numba's compiling, which the first run of a machine would pay for all."""

import functools
import sys
import time
from typing import Any


class CpuClock:
    def __init__(self) -> None:
        self._last = 0.0

    def start(self) -> None:
        self._last = time.process_time() - (_compile_timer().seconds if "numba" in sys.modules else 0.0)

    def lap(self) -> float:
        """The seconds since the start or the last lap."""
        before = self._last
        self.start()
        return self._last - before


@functools.cache
def _compile_timer() -> Any:
    from numba.core import event

    class Timer(event.Listener):
        seconds = started = 0.0
        depth = 0

        def on_start(self, _: Any) -> None:
            if self.depth == 0:
                self.started = time.process_time()
            self.depth += 1

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            if self.depth == 0:
                self.seconds += time.process_time() - self.started

    timer = Timer()
    event.register("numba:compiler_lock", timer)
    return timer
