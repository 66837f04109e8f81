"""Results as pandas frames, statistics, figures and reports."""

from importlib import import_module
from typing import Any

# Sweeps and their workers import this package too, so a name's module loads only when it is used.
_NAMES = {
    "comparisons": ["best_within", "compare_at", "paired_difference"],
    "condense": ["write_condensed"],
    "critical": ["best_finder", "detecting", "distinctness", "states_of"],
    "efficiency": ["fewest_units"],
    "fronts": ["front", "front_groups", "hypervolume"],
    "influence": ["importance"],
    "policy": ["load_policy"],
    "replay": ["write_replay"],
    "report": ["write_report"],
    "results": ["Group", "Results", "load", "load_all"],
    "statistics": ["estimate"],
    "summaries": ["failures", "mean_curve", "reliability", "summary"],
    "trained": ["trained_experiment"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
