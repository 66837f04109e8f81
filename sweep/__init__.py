"""Settings, search, scheduling, the back ends and the command line."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import run, train

__all__ = ["run", "train"]

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""A run has one core, and the number of threads would change how its sums round."""

GC_THRESHOLD = 100_000
"""For our own processes. At Python's default, collecting garbage slows the import of the libraries."""


def __getattr__(name: str) -> Any:
    # Workers and `--help` import this package too, and need none of the driver's libraries.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
