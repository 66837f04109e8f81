"""Back ends that need no service: worker processes, or the driver's own process for a single run."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from . import ONE_THREAD, memory
from .pool import Loss, Order, Pool, Report
from .training import Trainer


class InlinePool(Pool):
    """It spares `train` a second interpreter, and lets a debugger into the experiment."""

    size = 1

    def __init__(self) -> None:
        self._trainer = Trainer()
        self._orders: list[Order] = []
        self._reserved = False

    def largest_run_bytes(self) -> float:
        return memory.largest_run_bytes()

    def reserve(self, run_id: str, memory_bytes: int) -> bool:
        free, self._reserved = not self._reserved, True
        return free

    def send(self, order: Order) -> None:
        self._orders.append(order)

    def wait(self, seconds: float) -> Sequence[Report]:
        return [self._trainer.carry_out(self._orders.pop())]

    def release(self, run_id: str) -> None:
        self._reserved = False


class LocalPool(Pool):
    def __init__(self, workers: int | None, base_folder: Path, modules: Sequence[str] = ()) -> None:
        """Workers import those modules as they start."""
        self._size = workers or memory.usable_cores()
        self._arguments = [str(base_folder), *modules]
        self._largest, self._budget = memory.largest_run_bytes(), memory.free_bytes()
        self._answers: queue.SimpleQueue[tuple[_Process, Report | None]] = queue.SimpleQueue()
        # They start up while the driver does. Any others start when a run needs them.
        self._idle = [_Process(self._arguments, self._answers) for _ in range(min(self._size, 2))]
        self._busy: dict[str, _Process] = {}

    @property
    def size(self) -> int:
        return self._size

    def largest_run_bytes(self) -> float:
        return self._largest

    def reserve(self, run_id: str, memory_bytes: int) -> bool:
        spare = self._budget - memory_bytes - sum(worker.booked for worker in self._busy.values())
        if self._busy and (len(self._busy) == self._size or spare < 0):
            return False
        worker = self._idle.pop() if self._idle else _Process(self._arguments, self._answers)
        while self._idle and len(self._idle) * memory.PROCESS_BYTES > spare:
            self._idle.pop().end()
        worker.run_id, worker.booked = run_id, memory_bytes
        self._busy[run_id] = worker
        return True

    def send(self, order: Order) -> None:
        self._busy[order.run_id].send(order)

    def wait(self, seconds: float) -> Sequence[Report | Loss]:
        events: list[Report | Loss] = []
        with suppress(queue.Empty):
            worker, report = self._answers.get(timeout=seconds)
            if report:
                events.append(report)
            elif worker.run_id:
                events.append(worker.loss(worker.run_id))
            elif worker in self._idle:
                self._idle.remove(worker)
                worker.end()
        return events

    def release(self, run_id: str) -> None:
        worker = self._busy.pop(run_id)
        worker.run_id = None
        if not worker.ended:
            self._idle.append(worker)

    def close(self) -> None:
        for worker in (*self._idle, *self._busy.values()):
            worker.end()


class _Process:
    def __init__(
        self, arguments: list[str], answers: "queue.SimpleQueue[tuple[_Process, Report | None]]"
    ) -> None:
        self.run_id: str | None = None
        self.booked = 0
        # Not multiprocessing, which would run the user's script again. In a session of its own, the worker
        # misses the terminal's Ctrl-C, and lives to hand in a checkpoint.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", f"{__package__}.local_worker", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ONE_THREAD | dict(os.environ),
            start_new_session=True,
        )
        self._inlet, self._outlet = (
            cast(IO[bytes], self._process.stdin),
            cast(IO[bytes], self._process.stdout),
        )
        threading.Thread(target=self._listen, args=(answers,), daemon=True).start()

    @property
    def ended(self) -> bool:
        return self._inlet.closed

    def send(self, order: Order) -> None:
        with suppress(BrokenPipeError):  # The listener reports the death.
            pickle.dump(order, self._inlet, protocol=pickle.HIGHEST_PROTOCOL)
            self._inlet.flush()

    def loss(self, run_id: str) -> Loss:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        self.end()
        status = self._process.returncode
        if status >= 0:
            return Loss(run_id, "crash", f"The worker exited with status {status}")
        killed = -status in (signal.SIGKILL, signal.SIGTERM)
        message = f"The worker died: {signal.strsignal(-status)}" + ", perhaps for want of memory" * killed
        return Loss(run_id, "killed" if killed else "crash", message)

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(BrokenPipeError):
            self._inlet.close()

    def _listen(self, answers: "queue.SimpleQueue[tuple[_Process, Report | None]]") -> None:
        try:
            with self._outlet, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    answers.put((self, pickle.load(self._outlet)))
        finally:
            answers.put((self, None))
