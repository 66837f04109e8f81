"""From stored settings back to a live experiment."""

import json
import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from ..core import kinds
from ..core.experiment import Experiment
from ..envs import user_files
from ..envs.errors import BadInputError
from . import checkpoint
from .dotted import nest
from .folder import Folder

_REBUILD_BATCH = 1000


def experiment_class(settings: Mapping[str, Any]) -> type[Experiment]:
    """The user's class if the settings name one, or else ours for their task."""
    if "experiment" not in settings:
        return kinds.experiment_for(str(settings.get("env", kinds.DEFAULT_ENV)))
    reference = str(settings["experiment"])
    found = user_files.load(reference)
    if not (isinstance(found, type) and issubclass(found, Experiment)):
        raise BadInputError(
            f"experiment: {reference} should be a subclass of critsweep.core.experiment.Experiment."
        )
    return found


def build(settings: Mapping[str, Any]) -> Experiment:
    """An untrained experiment, from resolved settings by dotted path."""
    kind = experiment_class(settings)
    own = {path: value for path, value in settings.items() if path != "experiment"}
    return kind(kind.Settings.model_validate(nest(own)))


def trained_experiment(path: str | PathLike[str], run_id: str) -> Experiment:
    """A finished run as it ended. One whose network was not kept is trained again, which takes as long."""
    import pyarrow.parquet as pq

    folder = Folder(Path(path))
    user_files.look_first_in(Path(folder.manifest().base_folder))
    rows = pq.read_table(folder.path / "runs", filters=[("run_id", "=", run_id)]).to_pylist()
    if not rows:
        raise BadInputError(f"{folder.path} has no finished run {run_id}.")
    (run,) = rows
    if run["status"] == "failed":
        raise BadInputError(f"Run {run_id} failed, so it has no network: {run['error']}")
    experiment = build(json.loads(run["settings_json"]))
    if folder.network_file(run_id).exists():
        try:
            checkpoint.unpack(folder.network_file(run_id).read_bytes(), experiment)
        except (ValueError, LookupError, BadZipFile) as error:
            raise BadInputError(
                f"{folder.network_file(run_id)} is damaged, or was saved by other code than this: {error}"
            ) from error
    else:
        _train_again(experiment, run)
    return experiment


def _train_again(experiment: Experiment, run: Mapping[str, Any]) -> None:
    for done in range(0, run["episodes_done"], _REBUILD_BATCH):
        if experiment.status == "running":
            experiment.advance(min(_REBUILD_BATCH, run["episodes_done"] - done))
    if run["status"] == "diverged":  # Its stored score is the task's worst, not its own.
        return
    score = experiment.summary()["score"]
    if not math.isclose(score, run["score"], rel_tol=1e-12):
        raise BadInputError(
            f"Trained again, run {run['run_id']} scores {score}, not the stored {run['score']}. "
            f"That takes the same code and the same kind of CPU ({run['cpu']})."
        )
