"""What made a result: the code, the libraries and the machine."""

import functools
import hashlib
import platform
import re
from importlib.metadata import version
from pathlib import Path

_LIBRARIES = ("critsweep", "numba", "numpy", "optuna", "pyarrow")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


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
