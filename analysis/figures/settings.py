"""What the searched settings do."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .. import influence
from ..fronts import contenders, front
from ..results import Results
from ..summaries import searched
from ..wording import clipped, column_label, setting_text
from .style import (
    AMBER,
    BLUE,
    FAINT,
    INK,
    MOST_VECTOR_POINTS,
    ORDERED,
    Figure,
    legend,
    log_ticks,
    new_figure,
    say_empty,
    small_multiples,
    styled,
)

THRESHOLDS = "boxes.mu_match", "boxes.mu_critical"
_MOST_NAMES = 8


@styled
def importance(results: Results) -> Figure:
    """How much of the spread in score, and in units, each setting explains alone."""
    by_score, by_units = (
        influence.importance(results, each).set_index("setting") for each in ("score", "units")
    )
    figure, (panel,) = new_figure(max(0.36 * len(by_score) + 0.9, 3.3))
    panel.set_xlabel("variance between trials explained")
    if by_score.empty:
        say_empty(panel, f"This takes {influence.FEWEST_TRIALS} finished trials.")
        return figure
    entries: list[tuple[Any, str]] = []
    for shares, shift, shade, label in (
        (by_score, -0.18, BLUE, "of score"),
        (by_units, 0.18, AMBER, "of units"),
    ):
        rows, shares = np.arange(len(by_score)) + shift, shares.loc[by_score.index]
        entries.append((panel.barh(rows, shares["explained"], 0.32, color=shade), label))
        (chance,) = panel.plot(shares["chance"], rows, "|", color=INK, markersize=8)
    panel.set_yticks(range(len(by_score)), [clipped(name, 28) for name in by_score.index])
    panel.set(xlim=(0, 1), xticks=np.linspace(0, 1, 5), ylim=(len(by_score) - 0.4, -0.6))
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.grid(False, axis="y")
    legend(figure, [*entries, (chance, "chance reaches this far")])
    return figure


def _space(results: Results, setting: str) -> Any:
    """A list of choices, or a range's fields."""
    return results.manifest.sweep["space"].get(setting.removeprefix("settings."), [])


def _is_logarithmic(results: Results, setting: str) -> bool:
    return isinstance(space := _space(results, setting), dict) and bool(space.get("log"))


def _positions(panel: Axes, values: pd.Series, is_choice: bool) -> pd.Series:
    """A range's numbers as they are. Choices get a place and a name on the axis each."""
    if not is_choice or (pd.api.types.is_numeric_dtype(values) and values.nunique() > _MOST_NAMES):
        panel.locator_params(axis="x", nbins=4, integer=bool((values.dropna() % 1 == 0).all()))
        return values
    codes, choices = pd.factorize(values, sort=True, use_na_sentinel=False)
    names = [clipped("none" if pd.isna(each) else setting_text(each), 14) for each in choices]
    crowded = len(names) * max(map(len, names)) > 26
    panel.set_xticks(range(len(names)), names, rotation=90 if crowded else 0)
    panel.set_xlim(-0.5, len(names) - 0.5)
    return pd.Series(codes, values.index)


@styled
def effects(results: Results, column: str = "score") -> Figure:
    """Each trial's score against each searched setting."""
    trials, settings = contenders(results, "search", column), searched(results)
    on_front = trials["trial"].isin(front(results, role="search")["trial"])
    figure, panels = small_multiples(len(settings), sharey=True)
    for panel, setting in zip(panels, settings, strict=True):
        values = _positions(panel, trials[setting], isinstance(_space(results, setting), list))
        others = panel.scatter(
            values[~on_front], trials.loc[~on_front, column], 13, color=FAINT, linewidths=0
        )
        best = panel.scatter(values[on_front], trials.loc[on_front, column], 18, color=BLUE, linewidths=0)
        others.set_rasterized(len(trials) > MOST_VECTOR_POINTS)
        panel.set_xlabel(clipped(setting, 28))
        if _is_logarithmic(results, setting):
            panel.set_xscale("log")
            log_ticks(panel.xaxis, 4)
    upright = sum(panel.get_xticklabels()[0].get_rotation() > 0 for panel in panels)
    figure.set_figheight(figure.get_figheight() + 0.6 * upright)
    figure.supylabel(column_label(column, results.manifest.score_label), fontsize="medium")
    legend(figure, [(best, "on the front"), (others, "other trials")])
    return figure


@styled
def plane(results: Results, x: str = THRESHOLDS[0], y: str = THRESHOLDS[1], column: str = "score") -> Figure:
    """Trials over two numeric settings, coloured by score: by default μ_match × μ_critical."""
    trials = contenders(results, "search", column).sort_values(column)
    if missing := [each for each in (x, y) if each not in trials]:
        raise ValueError(f"{results.name} did not search {missing[0]}, only {', '.join(searched(results))}")
    figure, (panel,) = new_figure()
    points = panel.scatter(trials[x], trials[y], 34, trials[column], cmap=ORDERED, linewidths=0)
    points.set_rasterized(len(trials) > MOST_VECTOR_POINTS)
    best = trials[trials["trial"].isin(front(results, role="search")["trial"])]
    rings = panel.scatter(best[x], best[y], 100, facecolors="none", edgecolors=INK, linewidths=0.9)
    panel.set(xlabel=x, ylabel=y)
    for setting, set_scale, axis in ((x, panel.set_xscale, panel.xaxis), (y, panel.set_yscale, panel.yaxis)):
        if _is_logarithmic(results, setting):
            set_scale("log")
            log_ticks(axis, 6)
    figure.colorbar(points, label=column_label(column, results.manifest.score_label))
    legend(figure, [(rings, "on the front")])
    return figure
