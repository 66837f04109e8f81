"""`train` and `run` from Python."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from .. import analysis
from .driver import choose_pool, drive
from .opening import Resumption
from .plan import make_plan
from .reader import Source, read

if TYPE_CHECKING:
    from ..analysis.results import Results


def train(
    *sources: Source,
    out: str | PathLike[str],
    allow_changed_code: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> "Results":
    """Train one run, or go on with it: `train(env="cartpole", grid={"positions": 5}, out="results/one")`.

    The sources are a sweep file or a mapping, then overrides as KEY=VALUE or as mappings. Bad input raises
    `BadInputError`, a ValueError, before any work.
    """
    plan = make_plan("train", read([*sources, settings]))
    drive(plan, Path(out), choose_pool(plan), Resumption(allow_changed_code=allow_changed_code), quiet)
    return analysis.load(Path(out).expanduser())


def run(
    *sources: Source,
    out: str | PathLike[str],
    workers: int | None = None,
    backend: Literal["local", "ray"] | None = None,
    address: str | None = None,
    retry_failed: bool = False,
    allow_changed_code: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> "Results":
    """Run a sweep, or go on with it: `run("sweep.yaml", "sweep.trials=100", out="results/sweep")`.

    The sources are as for `train`.
    """
    plan = make_plan("run", read([*sources, settings]))
    start_pool = choose_pool(plan, workers, backend, address)
    drive(plan, Path(out), start_pool, Resumption(retry_failed, allow_changed_code), quiet)
    return analysis.load(Path(out).expanduser())
