"""A trained policy, to act with."""

from typing import Any

from ..envs.errors import BadInputError
from .results import Results, Source, load_all
from .trained import trained_experiment


def default_run(results: Results) -> str:
    """The best run whose network was kept, or else the best of all. A baseline's comes last."""
    runs = results.runs[results.runs["status"].isin(["complete", "stopped"])]
    if runs.empty:
        raise BadInputError(f"{results.folder.path} has no run that finished soundly.")
    kept = [results.folder.network_file(run_id).exists() for run_id in runs["run_id"]]
    ranked = runs.assign(kept=kept).sort_values(["kept", "baseline", "score"], ascending=[False, True, False])
    return str(ranked["run_id"].iloc[0])


def load_policy(source: Source, run_id: str | None = None) -> Any:
    """The trained experiment. For ours, `act(observation)` gives the action without noise.

    A run whose network was not kept is trained again from its seed.
    """
    (results,) = load_all(source)
    return trained_experiment(results.folder.path, run_id or default_run(results))
