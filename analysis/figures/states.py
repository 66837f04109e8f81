"""Trajectories and critical states in the task's own dimensions."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from ..critical import states_of
from ..results import Group, Results
from ..wording import counted, number
from .curves import shades
from .fronts import group_name
from .style import (
    BLUE,
    FAINT,
    INK,
    ORDERED,
    RED,
    Figure,
    count_ticks,
    legend,
    new_figure,
    small_multiples,
    styled,
)

_MOST_POINTS = 3000


def _labels(results: Results, dimensions: Sequence[int]) -> list[str]:
    return [label for index, label in enumerate(results.manifest.state_labels) if index in dimensions]


@styled
def critical_states(
    results: Results,
    run_id: str,
    dimensions: Sequence[int] = (0, 1, 2),
    episodes: Sequence[int] | None = None,
) -> Figure:
    """One run's critical states over its best episode, coloured by round. `episodes` picks some rounds."""
    states = states_of(results, "critical_states", run_id).query("passed")
    if episodes is not None:
        states = states[states["episode"].isin(episodes)]
    states = states.sample(min(len(states), _MOST_POINTS), random_state=0)
    best = states_of(results, "trajectories", run_id).query("kind == 'best'")
    labels = _labels(results, dimensions)
    pairs = list(combinations(labels, 2)) or [("episode", labels[0])]
    figure, panels = small_multiples(len(pairs) + 1)
    norm = Normalize(0, max([1, *states["episode"]]))
    for panel, (across, up) in zip(panels, pairs, strict=False):
        (path,) = panel.plot(best[across], best[up], color=FAINT, linewidth=0.7, zorder=1)
        points = panel.scatter(
            states[across], states[up], 9, states["episode"], cmap=ORDERED, norm=norm, lw=0
        )
        points.set(alpha=0.85, rasterized=True)
        panel.set(xlabel=across, ylabel=up)
        panel.locator_params(nbins=4)
    panels[-1].set_axis_off()
    bar = figure.colorbar(points, panels[-1].inset_axes((0, 0.55, 0.95, 0.09)), orientation="horizontal")
    bar.set_label("found after episode")
    count_ticks(bar.ax.xaxis, 4)
    legend(figure, [(points, "critical states"), (path, "best episode")])
    return figure


@styled
def parting(results: Results, run_id: str, pair: int = 0, dimensions: Sequence[int] = range(4)) -> Figure:
    """A failing episode's tail over the stretch of the exemplar that it follows, with the critical step."""
    rows = states_of(results, "trajectories", run_id)
    tail, exemplar = (rows[(rows["pair"] == pair) & (rows["kind"] == kind)] for kind in ("tail", "exemplar"))
    if tail.empty:
        raise ValueError(f"run {run_id} recorded no pair {pair}")
    labels = _labels(results, dimensions)
    figure, panels = small_multiples(len(labels))
    critical = tail[tail["critical"]]
    for panel, label in zip(panels, labels, strict=True):
        (followed,) = panel.plot(exemplar["step"], exemplar[label], color=INK, linewidth=1.2)
        (failing,) = panel.plot(tail["step"], tail[label], color=BLUE, linestyle=(0, (3, 1)))
        (mark,) = panel.plot(critical["step"], critical[label], "o", color=RED, markersize=5)
        panel.set_ylabel(label)
        panel.locator_params(nbins=4)
    figure.supxlabel("step of the tail", fontsize="medium")
    failing_name = f"failing episode {number(tail['episode'].iloc[0])}"
    legend(figure, [(followed, "exemplar"), (failing, failing_name), (mark, "critical step")])
    return figure


def _trace(panel: Axes, path: pd.DataFrame, label: str, name: str, shade: Any) -> None:
    panel.plot(path["step"], path[label], color=shade, linewidth=1.2)
    panel.set_title(f"{name}, {counted(max(len(path) - 1, 0), 'step')}", loc="left", fontsize=9)
    panel.locator_params(axis="y", nbins=3)


@styled
def best_episodes(groups: Sequence[Group], dimension: int = 2) -> Figure:
    """One dimension, by default the biped's hip angle, through the best episode of each setting's best run.

    A single setting is set beside that run's best episode before it had boxes.
    """
    traces = []
    for group, shade in zip(groups, shades(groups), strict=True):
        paths = states_of(group.results, "trajectories", group.best_run)
        traces.append((paths.query("kind == 'best'"), group_name(group, groups), shade))
    if len(groups) == 1 and len(before := paths.query("kind == 'best_before_boxes'")):
        traces.append((before, "before the first box", INK))
    labels = groups[0].results.manifest.state_labels
    label = labels[min(dimension, len(labels) - 1)]
    figure, panels = new_figure(max(1.2 * len(traces) + 0.5, 3.3), len(traces), sharex=True, sharey=True)
    for panel, (path, name, shade) in zip(panels, traces, strict=True):
        _trace(panel, path, label, name, shade)
    panels[-1].set(xlabel="step", xlim=(0, np.max([len(path) for path, *_ in traces], initial=1)))
    figure.supylabel(label, fontsize="medium")
    return figure
