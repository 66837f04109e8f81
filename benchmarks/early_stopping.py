"""What early stopping would have saved and lost in a sweep recorded without it.

python -m benchmarks.early_stopping [FOLDER]
"""

import math
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from critsweep.analysis import Results, load
from critsweep.analysis.pareto import dominated_area
from critsweep.sweep import run
from critsweep.sweep.stopping import Standing, rungs, should_stop

ORDERS = 200
PARALLEL_TRIALS = 8
SWEEP_FILE = Path(__file__).parent.parent / "examples" / "grids.yaml"


class Recorded(NamedTuple):
    """A trial at each rung, and at its end."""

    standings: list[Standing]
    cpu_seconds: list[float]


def recorded_trials(results: Results) -> list[Recorded]:
    runs = results.runs.query("role == 'search' and status == 'complete'")
    by_run = results.episodes.groupby("run_id")
    trials = []
    for _, seeds in runs.groupby("trial"):
        figures = []
        for row in seeds.itertuples():
            episodes = by_run.get_group(row.run_id)
            figures.append([])
            for end in (*rungs(row.episodes), row.episodes):
                done = episodes[:end]
                scores = done.score[~done.restarted]
                score = scores[-math.ceil(len(scores) / 20) :].mean()
                figures[-1].append(
                    (score, done.units.iloc[-1], row.cpu_seconds * done.steps.sum() / row.steps)
                )
        means = np.mean(figures, axis=0)
        trials.append(Recorded([Standing(score, units) for score, units, _ in means], list(means[:, 2])))
    return trials


def last_stages(trials: list[Recorded]) -> list[int]:
    """For each trial, the rung that stops it, or the number of rungs."""
    ends: list[int] = []
    for number, trial in enumerate(trials):
        visible = list(zip(trials, ends[: max(0, number - PARALLEL_TRIALS + 1)], strict=False))
        stage = 0
        while stage < len(trial.standings) - 1 and not should_stop(
            trial.standings[stage], [other.standings[stage] for other, end in visible if end >= stage]
        ):
            stage += 1
        ends.append(stage)
    return ends


def compare(trials: list[Recorded]) -> tuple[float, float, float]:
    """As shares: the CPU time, the hypervolume, and that of a plain sweep cut at the same CPU time."""
    ends = last_stages(trials)
    scores, units = np.array([trial.standings[-1] for trial in trials]).T
    costs = np.array([trial.cpu_seconds[-1] for trial in trials])
    spent = sum(trial.cpu_seconds[end] for trial, end in zip(trials, ends, strict=True))

    def hypervolume(kept: np.ndarray) -> float:
        return dominated_area(scores[kept], np.log10(units[kept]), scores.min(), np.log10(2 * units.max()))

    whole = hypervolume(costs > 0)
    finished = np.array(ends) == len(trials[0].standings) - 1
    return spent / costs.sum(), hypervolume(finished) / whole, hypervolume(costs.cumsum() <= spent) / whole


def main(folder: str | None = None) -> None:
    trials = recorded_trials(
        load(folder) if folder else run(SWEEP_FILE, "sweep.holdout_seeds=0", out="results/curves")
    )
    random = np.random.default_rng(0)
    shuffled = [compare([trials[n] for n in random.permutation(len(trials))]) for _ in range(ORDERS)]
    for order, figures in (("as proposed", compare(trials)), ("shuffled", np.mean(shuffled, axis=0))):
        print(
            f"Early stopping, {len(trials)} trials {order}: {figures[0]:.0%} of the CPU time, "
            f"{figures[1]:.1%} of the hypervolume; without it, that time gives {figures[2]:.1%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
