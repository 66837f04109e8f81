"""Trials a second when a trial does nothing: two workers, TPE, two objectives, results on disk."""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from critsweep.core.experiment import Arrays, Experiment, Outline, RunSettings, Tables

TRIALS = 500
WORKERS = 2


def figures(x: float, rate: float, size: int) -> dict[str, float]:
    return {"score": 1 - 1 / size - (x - 0.3) ** 2 - rate, "units": size, "ended": time.time()}


class EmptySettings(RunSettings):
    x: float = 0.5
    rate: float = 0.1
    size: int = 1


class Empty(Experiment):
    Settings = EmptySettings

    def __init__(self, settings: EmptySettings) -> None:
        self.settings = settings

    @classmethod
    def outline(cls, settings: EmptySettings) -> Outline:
        return Outline(settings.size, memory_bytes=0, worst_score=-2.0)

    def advance(self, episodes: int) -> Tables:
        return {"episodes": dict.fromkeys(("score", "steps", "units"), np.ones(episodes))}

    def summary(self) -> dict[str, float]:
        return figures(self.settings.x, self.settings.rate, self.settings.size)

    def save(self) -> Arrays:
        return {}

    def restore(self, saved: Arrays) -> None:
        pass


def empty_sweep(trials: int) -> dict[str, Any]:
    space = {"x": {"low": 0, "high": 1}, "rate": {"low": 1e-4, "high": 1, "log": True}}
    space["size"] = {"low": 1, "high": 100}
    sweep = {"trials": trials, "seeds": 1, "holdout_seeds": 0, "space": space}
    return {"experiment": f"{Path(__file__).resolve()}:Empty", "episodes": 1, "sweep": sweep}


def ours(backend: Literal["local", "ray"], out: str) -> list[float]:
    from critsweep.sweep import run

    return list(run(empty_sweep(TRIALS), out=out, workers=WORKERS, backend=backend, quiet=True).runs.ended)


def ray_tune(out: str) -> list[float]:
    from critsweep.sweep.ray_session import private_ray

    with private_ray(WORKERS):
        import optuna
        from ray import tune
        from ray.tune.search.optuna import OptunaSearch

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        search = OptunaSearch(metric=["score", "units"], mode=["max", "min"], seed=0)
        tuner = tune.Tuner(
            lambda config: figures(**config),
            param_space={
                "x": tune.uniform(0, 1),
                "rate": tune.loguniform(1e-4, 1),
                "size": tune.randint(1, 101),
            },
            tune_config=tune.TuneConfig(search_alg=search, num_samples=TRIALS, reuse_actors=True),
            run_config=tune.RunConfig(storage_path=out, verbose=0),
        )
        return [result.metrics["ended"] for result in tuner.fit()]


def main() -> None:
    peer = None
    contenders = {"Ray Tune": ray_tune, "local": partial(ours, "local"), "ray": partial(ours, "ray")}
    for name, contender in contenders.items():
        with tempfile.TemporaryDirectory() as out:
            began = time.time()
            ends = contender(out)
            whole = len(ends) / (time.time() - began)
        steady = (len(ends) - 1) / (max(ends) - min(ends))
        peer = peer or (steady, whole)
        print(
            f"Empty trials a second, {name}: {steady:.1f} under way ({steady / peer[0]:.1f} × Ray Tune), "
            f"{whole:.1f} with start and end ({whole / peer[1]:.1f} ×)"
        )


if __name__ == "__main__":
    main()
