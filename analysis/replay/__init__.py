"""An animation of a trained policy."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from PIL import Image

from ...envs.errors import BadInputError
from ...envs.vision.tasks import TRAINED
from ..policy import default_run
from ..results import Results, Source, load_all
from ..trained import trained_experiment
from ..wording import duration, number, scored
from .canvas import FRAMES_A_SECOND

Film = Callable[[Any, Results, str], Iterator[Image.Image]]
"""The frames, from a trained experiment, its results and its run's id."""

_LAST_FRAME_SECONDS = 1


def _film_for(results: Results) -> Film:
    if "experiment" in results.manifest.settings:
        raise BadInputError(f"{results.manifest.settings['experiment']} is your own: only you can draw it.")
    if results.manifest.settings["env"] in TRAINED:
        from . import robot

        return robot.film
    from .control import film

    return film


def write_replay(
    source: Source,
    run_id: str | None = None,
    out: str | PathLike[str] | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Path:
    """Write a GIF of that run, by default of the best one whose network was kept."""
    (results,) = load_all(source)
    film, run_id = _film_for(results), run_id or default_run(results)
    path = Path(out or results.folder.path / f"replay-{run_id}.gif")
    if path.suffix.lower() != ".gif":
        raise BadInputError(f"{path}: a replay is a GIF, so its name should end in .gif.")
    for run in results.runs.query("run_id == @run_id and status != 'failed'").to_dict("records"):
        score = scored(run["score"], results.manifest.score_label)
        say(f"Run {run_id}, seed {run['seed']}, scored {score} with {number(run['units'])} units.")
        if not results.folder.network_file(run_id).exists():
            say(f"Its network was not kept. Training it again takes about {duration(run['cpu_seconds'])}.")
    experiment = trained_experiment(results.folder.path, run_id)
    frames = list(film(experiment, results, run_id))
    durations = [1000 // FRAMES_A_SECOND] * (len(frames) - 1) + [1000 * _LAST_FRAME_SECONDS]
    path.parent.mkdir(parents=True, exist_ok=True)
    frames[0].save(
        path, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=True
    )
    return path
