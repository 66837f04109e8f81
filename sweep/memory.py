"""How much memory and how many cores this process may use, inside a container or a batch job too."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

PROCESS_BYTES = 300 * 10**6
"""Allowed for an interpreter with its libraries."""

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def largest_run_bytes() -> int:
    """A run that needs more can never fit beside the driver."""
    limits = _group_values("", "memory.max") + _group_values("memory", "memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *(int(words[0]) for words in limits)]) - PROCESS_BYTES


def free_bytes() -> int:
    return min(largest_run_bytes(), psutil.virtual_memory().available)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    shares = _group_values("", "cpu.max") + _group_values("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([cores, *(math.ceil(int(quota) / int(period)) for quota, period in shares)])


def size_text(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _group_values(controller: str, *names: str) -> list[list[str]]:
    """The limits set on our control group and those above it. Version 2 has no controller's name."""
    folders = (folder for folder in _group_folders(controller) if (folder / names[0]).exists())
    values = ([word for name in names for word in (folder / name).read_text().split()] for folder in folders)
    return [words for words in values if words[0].isdigit()]


def _group_folders(controller: str) -> Iterator[Path]:
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            yield from (_GROUPS / controller / folder for folder in (own, *own.parents))
