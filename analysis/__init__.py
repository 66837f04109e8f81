"""Results as pandas frames, statistics, figures and reports."""

from importlib import import_module
from typing import Any

# Sweeps and their workers import this package too, so a name's module loads only when it is used.
_MODULES = {"load": "results", "Results": "results", "trained_experiment": "trained"}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
