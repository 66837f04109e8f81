"""What made a result: the code, the libraries and the machine."""

import functools
import hashlib
import platform
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..envs import user_files

_LIBRARIES = ("critsweep", "numba", "numpy", "optuna", "pyarrow")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def code(settings: Mapping[str, Any]) -> dict[str, str]:
    """A digest of each piece of code that runs of these settings depend on."""
    digests = {
        value: user_files.digest(value) for value in settings.values() if user_files.is_reference(value)
    }
    if "experiment" not in settings:
        from ..envs.compiled import source_hash  # It imports numba, which a user's learner may not need.

        digests["critsweep"] = source_hash()
    return digests


def changed_code(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Their names, or nothing."""
    return " and ".join(name for name, digest in now.items() if before.get(name, digest) != digest)


def machine() -> dict[str, str]:
    return {"host": platform.node(), "system": platform.platform(), "cpu": cpu_kind()}


@functools.cache
def cpu_kind() -> str:
    """Its name, and a digest of its instruction sets, which decide how sums round."""
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    fields = dict(re.findall(r"^(model name|flags|Features)\s*: (.*)$", text, re.MULTILINE))
    instructions = hashlib.sha256(fields.get("flags", fields.get("Features", "")).encode()).hexdigest()[:6]
    return f"{fields.get('model name') or platform.processor() or platform.machine()} [{instructions}]"
