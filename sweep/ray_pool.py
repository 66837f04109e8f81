"""The back end whose workers are Ray actors. They come and go with the work and with the cluster's nodes."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, RayError, RayTaskError, RuntimeEnvSetupError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ..envs.errors import BadInputError
from .memory import size_text
from .pool import Loss, Order, Pool, Report
from .ray_demand import Demand
from .ray_nodes import Actor, Node, Nodes
from .ray_worker import Worker, installed_code

IDLE_SECONDS = 30.0
START_SECONDS = 120.0
"""An actor that takes longer has probably lost its place to another job."""
GROWTH_SECONDS = 600.0
"""A run that no node can hold waits this long for a larger one."""
QUIET_SECONDS = 5.0
"""A shorter wait is not worth a notice."""


class RayPool(Pool):
    def __init__(self, most: int | None, prepare: Callable[[Any], Any], can_grow: bool) -> None:
        """`prepare` makes the first call to a new `Worker`."""
        self._most, self._prepare, self._can_grow = most or sys.maxsize, prepare, can_grow
        self._worker_class: Any = ray.remote(Worker)
        self._code, self._nodes, self._demand = installed_code(), Nodes(), Demand()
        self._busy: dict[str, Actor] = {}
        self._calls: dict[Any, str] = {}
        self._first_orders: dict[str, Order] = {}
        """Held back until the actor has shown its code."""
        self._losses: list[Loss] = []
        self._unplaced: tuple[int, float] | None = None
        """The memory of the run that found no room, and since when."""
        self._await_larger_node = can_grow
        self._nodes.survey()
        self.session = ExitStack()
        """It ends with the pool."""

    @property
    def size(self) -> int:
        cpus = sum(max(node.cpus_for_us, len(node.actors)) for node in self._nodes.usable)
        return min(cpus, self._most)

    def largest_run_bytes(self) -> float:
        return math.inf if self._await_larger_node else self._nodes.largest_memory

    def reserve(self, run_id: str, memory_bytes: int) -> bool:
        if len(self._busy) >= self._most:
            return False
        # A small run in a large actor would keep memory from others.
        idle = (actor for node in self._nodes.usable for actor in node.actors if actor.idle)
        fitting = [actor for actor in idle if memory_bytes <= actor.memory <= 2 * memory_bytes]
        actor = min(fitting, key=lambda actor: actor.memory) if fitting else self._hire(memory_bytes)
        if actor is None:
            if not self._unplaced or self._unplaced[0] != memory_bytes:
                self._unplaced = memory_bytes, self.now()
            return False
        self._busy[run_id], self._unplaced, actor.idle = actor, None, False
        return True

    def send(self, order: Order) -> None:
        actor = self._busy[order.run_id]
        if actor.started:
            self._calls[actor.handle.carry_out.remote(order)] = order.run_id
        else:
            self._first_orders[order.run_id] = order
            self._calls[self._prepare(actor.handle)] = order.run_id

    def wait(self, seconds: float) -> Sequence[Report | Loss]:
        """One report at a time, since each may hold a checkpoint."""
        reports = []
        if not self._calls:
            time.sleep(seconds)
        elif ready := ray.wait(list(self._calls), timeout=seconds)[0]:
            reports = self._receive(ready[0])
        losses, self._losses = self._losses, []
        return [*reports, *losses]

    def release(self, run_id: str) -> None:
        actor = self._busy.pop(run_id)
        actor.idle, actor.since = True, self.now()

    def expect(self, waiting_bytes: Sequence[int]) -> None:
        self._nodes.survey()
        if self._nodes.refused and not self._nodes.usable and not self._busy:
            raise BadInputError("\n".join(["No node of the cluster can be used.", *self._refusals()]))
        for call, run_id in list(self._calls.items()):
            actor = self._busy[run_id]
            if not actor.node.alive or (not actor.started and self.now() - actor.since > START_SECONDS):
                del self._calls[call]
                self._lose(run_id, machine=True, why="Its node is gone or full")
        for actor in self._nodes.actors():
            if actor.idle and self.now() - actor.since > IDLE_SECONDS:
                self._dismiss(actor)
        if not waiting_bytes:
            self._unplaced = None
        if self._seconds_unplaced() > GROWTH_SECONDS and self._needs_larger_node():
            self._await_larger_node = False
        if self._can_grow:
            self._demand.show(waiting_bytes[: self._most - len(self._busy)])

    def notices(self) -> list[str]:
        if not self._unplaced or self._seconds_unplaced() < QUIET_SECONDS:
            return self._refusals()
        needed = size_text(self._unplaced[0])
        if not self._nodes.usable:
            hindrance = (
                "No node offers a CPU. The sweep waits for one; `ray status` shows whether any is coming."
            )
        elif self._needs_larger_node():
            hindrance = (
                f"A run needs {needed} of memory, and the largest node has "
                f"{size_text(self._nodes.largest_memory)}. Add a larger node, or search smaller networks. "
                f"After {GROWTH_SECONDS / 60:.0f} minutes such runs fail as too large."
            )
        elif not self._busy:
            hindrance = (
                f"No node has a CPU and {needed} of memory free. The sweep waits until other jobs end or a "
                "node joins; `ray status` shows what is in use."
            )
        elif len(self._busy) < self.size:
            hindrance = "Cores are idle for want of memory. Use nodes with more, or search smaller networks."
        else:
            return self._refusals()
        return [*self._refusals(), hindrance]

    def close(self) -> None:
        with self.session:
            self._demand.withdraw()
            for actor in self._nodes.actors():
                self._dismiss(actor)

    def _seconds_unplaced(self) -> float:
        return self.now() - self._unplaced[1] if self._unplaced else 0.0

    def _needs_larger_node(self) -> bool:
        return self._unplaced is not None and self._unplaced[0] > self._nodes.largest_memory

    def _refusals(self) -> list[str]:
        return [
            f"Node {node.address} is refused: {node.refusal}. `ray up` installs one version on every node."
            for node in self._nodes.refused
        ]

    def _hire(self, needed: int) -> Actor | None:
        if not (room := self._nodes.find_room(needed)):
            return None
        node, memory = room
        while not node.has_room(memory):
            self._dismiss(next(actor for actor in node.actors if actor.idle))
        there = NodeAffinitySchedulingStrategy(node.id, soft=False)
        handle = self._worker_class.options(num_cpus=1, memory=memory, scheduling_strategy=there).remote()
        node.actors.append(Actor(handle, node, memory, self.now()))
        return node.actors[-1]

    def _dismiss(self, actor: Actor) -> None:
        actor.node.actors.remove(actor)
        ray.kill(actor.handle)

    def _lose(self, run_id: str, machine: bool, why: str) -> None:
        self._dismiss(self._busy[run_id])
        self._first_orders.pop(run_id, None)
        # Ray does not tell a worker that crashed from one that was killed.
        self._losses.append(Loss(run_id, "machine" if machine else "killed", why))

    def _receive(self, call: Any) -> list[Report]:
        run_id = self._calls.pop(call)
        actor = self._busy[run_id]
        try:
            answer = ray.get(call)
        except RayError as error:
            if not actor.started and _is_from_setting_up(error):
                self._refuse(actor.node, run_id, f"critsweep does not start there ({_last_line(error)})")
            else:
                self._nodes.survey()
                # A living node would have reported the death, and Ray may not have given it up yet.
                node_lost = isinstance(error, ActorUnavailableError) or not actor.node.alive
                self._lose(run_id, node_lost, f"The worker died: {type(error).__name__}")
            return []
        if actor.started:
            return [answer]
        if other := [name for name in self._code if answer.get(name) != self._code[name]]:
            versions = (
                f"{name} {answer.get(name)} where the driver has {self._code[name]}" for name in other
            )
            self._refuse(actor.node, run_id, f"it has {', and '.join(versions)}")
        else:
            actor.started = True
            self.send(self._first_orders.pop(run_id))
        return []

    def _refuse(self, node: Node, run_id: str, reason: str) -> None:
        node.refusal = reason
        self._lose(run_id, machine=True, why=reason)


def _is_from_setting_up(error: RayError) -> bool:
    return isinstance(error, RayTaskError | RuntimeEnvSetupError) or getattr(
        error, "actor_init_failed", False
    )


def _last_line(error: RayError) -> str:
    return str(error).strip().splitlines()[-1]
