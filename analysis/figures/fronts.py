"""Score against cost."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .. import fronts
from ..results import ROLE_NAMES, Group, Results, Role, Sweeps, load_all
from ..statistics import estimate
from ..summaries import summary
from ..wording import clipped, column_label, number
from .style import (
    FAINT,
    INK,
    MOST_VECTOR_POINTS,
    MUTED,
    Figure,
    colour,
    count_ticks,
    legend,
    log_ticks,
    new_figure,
    say_empty,
    styled,
)

Link = Callable[[Results, Role, Any], str]
"""The address that a point links to in SVG, from its sweep, role and trial."""


def _key(marker: str, shade: str, **style: Any) -> Line2D:
    return Line2D([], [], **{"marker": marker, "color": shade, "linestyle": "", "markersize": 5.5, **style})


@styled
def front(
    sweeps: Sweeps,
    cost: str = "units",
    measure: str = "score",
    role: Role | None = None,
    target: float | None = None,
    link: Link | None = None,
) -> Figure:
    """Every trial on its search seeds, and each sweep's front and baseline with their intervals."""
    loaded = load_all(sweeps)
    figure, (panel,) = new_figure(3.4)
    keys: dict[str, Artist] = {}

    def mark(results: Results, rows: pd.DataFrame, label: str, marker: str, shade: str, **style: Any) -> None:
        if rows.empty:
            return
        keys.setdefault(label, _key(marker, style.get("edgecolors", shade), markerfacecolor=shade))
        points = panel.scatter(rows[cost], rows[measure], marker=marker, facecolors=shade, **style)
        points.set_rasterized(not link and len(rows) > MOST_VECTOR_POINTS)
        if link:
            points.set_urls([link(results, *each) for each in zip(rows["role"], rows["trial"], strict=True)])

    for index, results in enumerate(loaded):
        shade, shown, alone = colour(index), role or results.role, len(loaded) == 1
        every = summary(results, column=measure).dropna(subset=[measure, cost])
        judged = fronts.contenders(results, shown, measure)
        best = fronts.front_of(results, judged, cost, measure)
        if len(best):
            corner: Literal["post", "pre"] = "post" if fronts.sign_of(results, cost) < 0 else "pre"
            line = best.sort_values(cost)
            panel.step(line[cost], line[measure], where=corner, color=shade, zorder=3)
        name = f"{'front' if alone else clipped(results.name)}, {ROLE_NAMES[shown]} seeds"
        bold = judged if shown == "holdout" else best
        baseline = every[every["baseline"] & (every["role"] == shown)]
        mark(results, bold, name, "o", shade, s=32, zorder=5, linewidths=0)
        mark(results, baseline, "baseline", "D", INK, s=28, zorder=6, linewidths=0)
        for rows, bars in ((bold, shade), (baseline, INK)):
            panel.vlines(rows[cost], rows["low"], rows["high"], color=bars, linewidth=1, alpha=0.7, zorder=4)

        others = every[(every["role"] == "search") & every["trial"].notna()].drop(bold.index, errors="ignore")
        if shown == "holdout":
            pairs = bold.merge(others, on="trial")
            ends = (pairs[[f"{column}_x", f"{column}_y"]].to_numpy().T for column in (cost, measure))
            panel.plot(*ends, color=FAINT, linestyle=":", linewidth=0.8, zorder=1)
        whole, pale = others["status"].isin(fronts.JUDGED), FAINT if alone else f"{shade}55"
        mark(results, others[whole], "trials, search seeds", "o", pale, s=15, linewidths=0)
        mark(results, others[~whole], "not completed", "o", "none", edgecolors=pale, s=13)

    panel.set(
        **{f"{axis}label": _label(loaded, column) for axis, column in zip("xy", (cost, measure), strict=True)}
    )
    if not keys:
        say_empty(panel, "No run has a score yet.")
        return figure
    if target is not None and np.isfinite(target):
        keys[f"target, {number(target)}"] = panel.axhline(
            target, color=MUTED, linestyle=(0, (4, 3)), linewidth=0.9
        )
    if panel.dataLim.x0 > 0:
        panel.set_xscale("log")
        log_ticks(panel.xaxis)
    legend(figure, [(key, label) for label, key in keys.items()])
    return figure


def _label(loaded: list[Results], column: str) -> str:
    return column_label(column, loaded[0].manifest.score_label)


@styled
def hypervolume(sweeps: Sweeps, by: Literal["trial", "cpu_seconds"] = "trial") -> Figure:
    """Whether the search was still gaining when it ended."""
    figure, (panel,) = new_figure()
    entries: list[tuple[Artist, str]] = []
    for index, (name, rows) in enumerate(fronts.hypervolume(sweeps).groupby("sweep", sort=False)):
        (line,) = panel.step(rows[by], rows["hypervolume"], where="post", color=colour(index))
        entries.append((line, str(name)))
    panel.set(xlabel="trial" if by == "trial" else "CPU time of the search (s)")
    panel.set(ylabel="hypervolume (score × decades of units)")
    count_ticks(panel.xaxis)
    legend(figure, entries if len(entries) > 1 else [])
    return figure


def group_name(group: Group, among: Sequence[Group]) -> str:
    several = len({each.results.name for each in among}) > 1
    name = f"{clipped(group.results.name, 20)}, {group.label}" if several else group.label
    return f"{name}: {number(group.mean('units'))} units"


def _strip(panel: Axes, row: int, group: Group) -> None:
    scores, shade = group.scored["score"], INK if group.label == "baseline" else colour(0)
    spread = np.linspace(-0.2, 0.2, len(scores) + 2)[1:-1]
    panel.scatter(scores, row + spread, s=16, color=shade, alpha=0.4, linewidths=0)
    mean = estimate(scores)
    panel.hlines(row, mean.low, mean.high, color=shade, linewidth=1.4)
    panel.vlines(mean.value, row - 0.28, row + 0.28, color=shade, linewidth=2)


@styled
def seeds(groups: Sequence[Group]) -> Figure:
    """Every run's score beside its setting's mean and interval, since a mean hides a coin toss."""
    figure, (panel,) = new_figure(max(0.3 * len(groups) + 0.8, 3.3))
    for row, group in enumerate(groups):
        _strip(panel, row, group)
    panel.set_yticks(range(len(groups)), [group_name(group, groups) for group in groups])
    panel.set(xlabel=groups[0].results.manifest.score_label, ylim=(len(groups) - 0.4, -0.6))
    panel.locator_params(axis="x", nbins=5)
    panel.grid(False, axis="y")
    legend(figure, [(_key("o", f"{colour(0)}66"), "one run"), (_key("|", colour(0), linestyle="-"), "mean")])
    return figure
