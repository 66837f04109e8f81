"""The direct-vision figures of docs/findings.md, as CSV, from the folders that its commands write.

python vision_findings.py results
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from critsweep.analysis import load
from critsweep.analysis.statistics import Estimate, estimate, proportion

SETTING = ["env", "network.recurrent", "learner.rule", "learner.rate", "learner.noise"]
MEANS = [
    "score",
    "pruned",
    "obstacle_success",
    "obstacle_collision",
    "wrong_branch",
    "recovered",
    "backed_out",
]


def figures(runs: pd.DataFrame) -> Iterator[tuple[str, Estimate]]:
    yield "completed", proportion(int(runs["completed"].sum()), len(runs))
    yield "episodes_mean", estimate(runs["episodes_to_completion"])
    yield "episodes_median", estimate(runs["episodes_to_completion"], "median")
    for column in MEANS:
        if column in runs:
            yield column, estimate(runs[column])


def rows(runs: pd.DataFrame) -> Iterator[list[object]]:
    for setting, group in runs.groupby(SETTING):
        yield from ([*setting, name, *figure] for name, figure in figures(group))
    if runs["baseline"].any():  # The baseline of these sweeps is FIL.
        episodes = runs.pivot_table("episodes_to_completion", "seed", "learner.rule")
        setting = runs.loc[runs["baseline"], SETTING].iloc[0]
        yield [*setting, "episodes_over_backprop", *estimate(episodes["fil"] - episodes["backprop"])]


def main(results: Path) -> None:
    folders = ("vision-search", "vision-reach", "vision-search-reach", "vision-fork")
    table = [row for name in folders for row in rows(load(results / name).runs_in(None))]
    frame = pd.DataFrame(table, columns=[*SETTING, "figure", *Estimate._fields])
    frame.to_csv(sys.stdout, index=False, float_format="%.5g")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
