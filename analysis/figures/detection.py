"""What the rounds of detection saw, over all of a setting's runs."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import PercentFormatter

from ..critical import RANKS, ranks_of, settings_of
from ..results import Group
from ..wording import number, percent
from .style import (
    AMBER,
    BLUE,
    FAINT,
    INK,
    MUTED,
    RED,
    SKY,
    Figure,
    count_ticks,
    legend,
    log_ticks,
    new_figure,
    styled,
)

_VERDICTS = {
    "passed": ("critical", RED),
    "no_divergence": ("no divergence", AMBER),
    "no_match": ("no match", SKY),
    "too_short": ("too short", MUTED),
    "not_failed": ("did not fail", "#dde2e8"),
}
_DENSITY = LinearSegmentedColormap.from_list("density", ["white", SKY, BLUE, INK])


@styled
def rounds(group: Group) -> Figure:
    """Critical states found in each round, and what became of the other samples."""
    rows = group.results.table("rounds", group.scored["run_id"])
    means = rows.groupby("episode")[list(_VERDICTS)].mean()
    figure, (found, verdicts) = new_figure(3.6, 2, sharex=True)
    for _, run in rows.groupby("run_id"):
        found.plot(run["episode"], run["passed"], color=RED, alpha=0.25, linewidth=0.7)
    found.plot(means.index, means["passed"], color=RED, marker="o" if len(means) < 30 else "", markersize=3)
    found.set(ylabel="critical states", ylim=(0, 1.08 * max(rows["passed"].max(), 1)))
    count_ticks(found.yaxis, 4)

    edges, top = np.r_[0, means.index], np.zeros(len(means))
    entries: list[tuple[Any, str]] = []
    for verdict, (label, shade) in _VERDICTS.items():
        bottom, top = top, top + (means[verdict] / means.sum(axis=1)).fillna(0).to_numpy()
        verdicts.stairs(top, edges, baseline=bottom, fill=True, color=shade, linewidth=0)
        entries.append((Patch(color=shade), label))
    verdicts.set(xlabel="episode", ylabel="share of samples", ylim=(0, 1), yticks=(0, 0.5, 1), xlim=(0, None))
    verdicts.yaxis.set_major_formatter(PercentFormatter(1))
    count_ticks(verdicts.xaxis)
    figure.align_ylabels()
    legend(figure, entries)
    return figure


def _edges(values: np.ndarray, threshold: float) -> np.ndarray:
    """Bins over all but the outermost values, and over the threshold."""
    low, high = np.quantile(values, [0.005, 0.995])
    low, high = min(low, threshold), max(high, threshold)
    margin = 0.04 * (high - low) or 0.5
    return np.linspace(low - margin, high + margin, 41)


@styled
def thresholds(group: Group) -> Figure:
    """Where match and divergence fall against μ_match and μ_critical: the ranges worth searching."""
    rows = group.results.table(
        "critical_states", group.scored["run_id"], ["run_id", "match", "divergence", "passed"]
    )
    settings = settings_of(group)
    mu_match, mu_critical = settings["boxes.mu_match"], settings["boxes.mu_critical"]
    # The best episode may be a sample too. It matches itself at exactly 0, which says nothing of the others.
    rows = rows[rows["match"] > 0] if rows["match"].any() else rows.assign(match=mu_match)
    matches = rows["match"]
    across, up = (
        10 ** _edges(np.log10(matches), np.log10(mu_match)),
        _edges(rows["divergence"].to_numpy(), mu_critical),
    )
    counts = np.histogram2d(
        matches.clip(*across[[0, -1]]), rows["divergence"].clip(*up[[0, -1]]), (across, up)
    )[0]

    figure, (above, spare, joint, beside) = new_figure(
        3.6, 2, 2, sharex="col", sharey="row", width_ratios=(6, 1), height_ratios=(1, 5)
    )
    spare.remove()
    joint.pcolormesh(across, up, counts.T, cmap=_DENSITY, norm=PowerNorm(0.6), rasterized=True)
    above.stairs(counts.sum(axis=1), across, fill=True, color=FAINT)
    beside.stairs(counts.sum(axis=0), up, fill=True, color=FAINT, orientation="horizontal")
    above.axvline(mu_match, color=RED, linewidth=1.2)
    beside.axhline(mu_critical, color=RED, linewidth=1.2)
    for margin in (above, beside):
        margin.set_axis_off()
    passing = Rectangle((across[0], mu_critical), mu_match - across[0], up[-1] - mu_critical)
    passing.set(facecolor="none", edgecolor=RED, linewidth=1.2, clip_on=False, zorder=3)
    joint.add_patch(passing)
    joint.set(xscale="log", xlabel="match (less is closer)", ylabel="divergence (rad)")
    log_ticks(joint.xaxis, 6)
    rule = f"match < {number(mu_match)}, divergence > {number(mu_critical)}"
    legend(figure, [(passing, f"{percent(rows['passed'].mean())} pass: {rule}")])
    return figure


@styled
def surroundings(group: Group) -> Figure:
    """Critical states ranked among ordinary ones. Merely frequent or surprising ones crowd to the right."""
    ranks = ranks_of(group)
    figure, panels = new_figure(3.3, 1, 2, sharey=True)
    edges = np.linspace(0, 1, 11)
    for panel, (column, name) in zip(panels, RANKS.items(), strict=True):
        counts = np.histogram(ranks[column].dropna(), edges)[0]
        bars = panel.bar(edges[:-1] + 0.05, counts / max(counts.sum(), 1), 0.088, color=RED)
        ordinary = panel.axhline(0.1, color=INK, linestyle=(0, (4, 3)), linewidth=1)
        panel.set(xlabel=f"percentile of {name}", xlim=(0, 1))
        panel.set_xticks(edges[::5], ["0", "50", "100"])
    panels[0].set_ylabel("share of states")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend(figure, [(bars[0], "critical states"), (ordinary, "ordinary visited states")])
    return figure
