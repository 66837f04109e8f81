"""The back end whose workers are Ray actors."""

import math
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..envs import user_files
from . import memory
from .pool import Loss, Order, Pool, Report
from .ray_session import ray_session
from .training import Trainer

_HEADROOM = 1.25
"""An actor books more than its first run needs, so that most later ones can use it too."""


class _RemoteTrainer(Trainer):
    def __init__(self, base_folder: Path, home: Path | None) -> None:
        super().__init__()
        user_files.look_first_in(base_folder)
        if home:  # A private Ray starts under another, but the compiled kernels are in the user's.
            os.environ["HOME"] = str(home)


@dataclass(eq=False)
class _Actor:
    handle: Any
    booked: float
    answered: bool = False
    lost: bool = False


class RayPool(Pool):
    def __init__(self, workers: int | None, base_folder: Path, address: str | None) -> None:
        self._most = workers
        self._arguments = base_folder, None if address else Path.home()
        self._session = ExitStack()
        self._session.enter_context(ray_session(address, workers or memory.usable_cores()))
        import ray  # Only now, after the session has set Ray's switches.

        self._ray = ray
        self._remote: Any = ray.remote(_RemoteTrainer)
        self._idle: list[_Actor] = []
        self._busy: dict[str, _Actor] = {}
        self._outstanding: dict[Any, str] = {}
        self._survey()

    @property
    def size(self) -> int:
        return min(self._cpus, self._most or self._cpus)

    def largest_run_bytes(self) -> float:
        return self._largest

    def reserve(self, run_id: str, memory_bytes: int) -> bool:
        if len(self._busy) >= self.size:
            return False
        if fitting := [actor for actor in self._idle if actor.booked >= memory_bytes]:
            actor = min(fitting, key=lambda actor: actor.booked)
            self._idle.remove(actor)
        else:
            self._dismiss_idle()
            booked = min(memory_bytes * _HEADROOM, self._largest)
            actor = _Actor(
                self._remote.options(num_cpus=1, memory=int(booked)).remote(*self._arguments), booked
            )
        self._busy[run_id] = actor
        return True

    def send(self, order: Order) -> None:
        self._outstanding[self._busy[order.run_id].handle.carry_out.remote(order)] = order.run_id

    def wait(self, seconds: float) -> Sequence[Report | Loss]:
        if not self._outstanding:
            time.sleep(seconds)
            return []
        ready, _ = self._ray.wait(list(self._outstanding), timeout=seconds)
        return [self._answer(reference, self._outstanding.pop(reference)) for reference in ready]

    def release(self, run_id: str) -> None:
        actor = self._busy.pop(run_id)
        if actor.lost:
            self._ray.kill(actor.handle)
        else:
            self._idle.append(actor)

    def expect(self, waiting_bytes: Sequence[int]) -> None:
        self._survey()
        if not all(actor.answered for actor in self._busy.values()):  # It may be waiting for their memory.
            self._dismiss_idle()

    def close(self) -> None:
        with self._session:
            for actor in (*self._idle, *self._busy.values()):
                self._ray.kill(actor.handle)

    def _survey(self) -> None:
        nodes = [
            node["Resources"] for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")
        ]
        self._cpus = sum(int(node["CPU"]) for node in nodes)
        self._largest = max((node.get("memory", 0) for node in nodes), default=math.inf)

    def _dismiss_idle(self) -> None:
        while self._idle:
            self._ray.kill(self._idle.pop().handle)

    def _answer(self, reference: Any, run_id: str) -> Report | Loss:
        actor = self._busy[run_id]
        try:
            report: Report = self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            actor.lost = True
            # Ray does not tell a worker that crashed from one that was killed.
            return Loss(run_id, "killed", f"The worker died: {type(error).__name__}")
        actor.answered = True
        return report
