"""A cluster's nodes, our actors on them, and where there is room for another."""

import math
from dataclasses import dataclass, field
from typing import Any

import ray
from ray._private.state import available_resources_per_node

_STEPS_PER_DOUBLING = 4


def booking(memory_bytes: int) -> int:
    """Rounded up by at most 19%, so that runs of about one size can follow each other in an actor."""
    return math.ceil(2 ** (math.ceil(math.log2(memory_bytes) * _STEPS_PER_DOUBLING) / _STEPS_PER_DOUBLING))


@dataclass(eq=False)
class Actor:
    """It books one CPU."""

    handle: Any
    node: "Node"
    memory: int
    since: float
    """When it was hired, or last fell idle."""
    started: bool = False
    idle: bool = False


@dataclass(eq=False)
class Node:
    id: str
    address: str
    cpus: int
    memory: int
    alive: bool = True
    refusal: str | None = None
    actors: list[Actor] = field(default_factory=list)
    cpus_for_us: int = 0
    """What other jobs leave, our own actors' share included."""
    memory_for_us: float = 0

    def has_room(self, memory: int, replacing_idle: bool = False) -> bool:
        staying = [actor.memory for actor in self.actors if not (replacing_idle and actor.idle)]
        return len(staying) < self.cpus_for_us and sum(staying) + memory <= self.memory_for_us

    def note_available(self, available: dict[str, float]) -> None:
        started = [actor.memory for actor in self.actors if actor.started]
        self.cpus_for_us = min(self.cpus, int(available.get("CPU", 0)) + len(started))
        self.memory_for_us = min(self.memory, available.get("memory", 0) + sum(started))


class Nodes:
    def __init__(self) -> None:
        self.seen: dict[str, Node] = {}
        """Those that have CPUs, lost ones included."""

    @property
    def usable(self) -> list[Node]:
        return [node for node in self.seen.values() if node.alive and not node.refusal]

    @property
    def refused(self) -> list[Node]:
        return [node for node in self.seen.values() if node.alive and node.refusal]

    @property
    def largest_memory(self) -> float:
        return max((node.memory for node in self.seen.values() if not node.refusal), default=math.inf)

    def actors(self) -> list[Actor]:
        return [actor for node in self.seen.values() for actor in node.actors]

    def survey(self) -> None:
        living = {entry["NodeID"]: entry for entry in ray.nodes() if entry["Alive"]}
        for name in living.keys() - self.seen.keys():
            address, resources = living[name]["NodeManagerAddress"], living[name]["Resources"]
            if cpus := int(resources.get("CPU", 0)):
                self.seen[name] = Node(name, address, cpus, int(resources.get("memory", 0)))
        available = available_resources_per_node()
        for node in self.seen.values():
            node.alive = node.id in living
            node.note_available(available.get(node.id, {}))

    def find_room(self, needed: int) -> tuple[Node, int] | None:
        """A node and what to book on it. Busy nodes come first, so that the autoscaler can end the others."""
        nodes = sorted(self.usable, key=lambda node: -len(node.actors))
        for replacing_idle in (False, True):
            for node in nodes:
                memory = min(booking(needed), node.memory)
                if memory >= needed and node.has_room(memory, replacing_idle):
                    return node, memory
        return None
