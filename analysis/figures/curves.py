"""Learning over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ..curves import Clock
from ..results import Group, Results
from ..summaries import mean_curve
from .fronts import group_name
from .style import BLUE, INK, ORDERED, RED, Figure, colour, count_ticks, legend, log_ticks, new_figure, styled

_CLOCK_LABELS = {"episode": "episode", "steps": "steps", "cpu_seconds": "CPU time (s)"}


def shades(groups: Sequence[Group]) -> list[Any]:
    """Black for a baseline. One sweep's settings darken in order, and several sweeps' get a colour each."""
    others = [group for group in groups if group.label != "baseline"]
    if len({group.results.name for group in others}) > 1 or len(others) < 3:
        palette: list[Any] = [colour(index) for index in range(len(others))]
    else:
        palette = list(ORDERED(np.linspace(0, 0.72, len(others))))
    return [palette[others.index(group)] if group in others else INK for group in groups]


def _label_clock(panel: Axes, by: Clock) -> None:
    panel.set(xlabel=_CLOCK_LABELS[by], xlim=(0, None))
    if by != "cpu_seconds":
        count_ticks(panel.xaxis)


@styled
def learning_curves(
    groups: Sequence[Group], by: Clock = "episode", value: str = "score", window: int | None = None
) -> Figure:
    """Each setting's mean score, or units, with a band for its interval."""
    figure, (panel,) = new_figure()
    entries: list[tuple[Artist, str]] = []
    for group, shade in zip(groups, shades(groups), strict=True):
        curve = mean_curve(group, by, value, window)
        panel.fill_between(curve[by], curve["low"], curve["high"], color=shade, alpha=0.13, linewidth=0)
        (line,) = panel.plot(curve[by], curve[value], color=shade, linewidth=1.3)
        entries.append((line, group_name(group, groups)))
    panel.set_ylabel(groups[0].results.manifest.score_label if value == "score" else value)
    if value == "units" and panel.dataLim.y0 > 0:
        panel.set_yscale("log")
        log_ticks(panel.yaxis)
    _label_clock(panel, by)
    legend(figure, entries)
    return figure


@styled
def runs(
    results: Results, run_ids: Sequence[str], by: Clock = "episode", window: int | None = None
) -> Figure:
    """Single runs, unfinished ones too: the score above, and below it the units and the placements."""
    figure, (scores, units) = new_figure(3.6, 2, sharex=True, height_ratios=(5, 2))
    curves = results.curves(run_ids, window)
    boxes = results.table("boxes", run_ids, ["run_id", "episode", "moved"]).drop_duplicates()
    alpha = max(1 / np.sqrt(max(len(run_ids), 1)), 0.3)
    keys: dict[str, Artist] = {}
    for run_id, curve in curves.groupby("run_id"):
        scored = curve.dropna(subset="score")
        dots = "o" if len(scored) == 1 else ""
        (keys["one run"],) = scores.plot(
            scored[by], scored["score"], marker=dots, color=BLUE, alpha=alpha, lw=1
        )
        units.step(curve[by], curve["units"], where="pre", color=BLUE, alpha=alpha, linewidth=1)
        for moved, label, marker, shade in (
            (False, "boxes placed", "^", RED),
            (True, "boxes moved", "|", INK),
        ):
            episodes = boxes.loc[(boxes["run_id"] == run_id) & (boxes["moved"] == moved), "episode"]
            # One mark a window: more would only hide each other.
            windows = np.unique(np.searchsorted(curve["episode"][:-1], episodes + 1))
            if len(windows):
                times = np.r_[0, curve[by]][windows]
                (keys[label],) = units.plot(
                    times,
                    curve["units"].iloc[windows],
                    marker,
                    color=shade,
                    markersize=6 if moved else 4,
                    markeredgewidth=0.6,
                )
    scores.set_ylabel(results.manifest.score_label)
    units.set(ylabel="units", ylim=(0, 1.2 * max([1, *curves["units"]])))
    count_ticks(units.yaxis, 3)
    _label_clock(units, by)
    figure.align_ylabels()
    legend(figure, [(key, label) for label, key in keys.items()])
    return figure
