"""What is left of a direct-vision network, and where it drives the robot."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Rectangle

from ...envs.vision import layout
from ..results import Results
from .style import BLUE, FAINT, GREEN, INK, MUTED, RED, Figure, legend, new_figure, say_empty, styled

_ENDING_COLOURS = {"succeeded": BLUE, "failed": RED, "timeout": MUTED}

_OUTPUTS = ("left wheel", "right wheel", "value")
_GAP = 6  # Between groups of inputs, in inputs.


def _key(colours: dict[str, str]) -> list[tuple[Artist, str]]:
    return [(Line2D([], [], color=colour), label) for label, colour in colours.items()]


@styled
def skeleton(results: Results, run_id: str) -> Figure:
    """The weights that survived pruning. Hidden units without any are left out."""
    weights, run = results.table("weights", [run_id]), results.runs.query("run_id == @run_id").iloc[0]
    figure, (panel,) = new_figure()
    panel.set_axis_off()
    if weights.empty:
        say_empty(panel, "No weight survived.")
        return figure

    groups = {"pixel": ("pixels, left to right", layout.PIXELS)}
    if run["network.recurrent"]:
        groups |= {"wheel": ("wheels", layout.BUFFER), "context": ("context", int(run["network.hidden"]))}
    places, width = {}, -_GAP
    for layer, (label, count) in groups.items():
        places[layer] = width + _GAP + np.arange(count, dtype=float)
        width += _GAP + count
        used = np.isin(np.arange(count), weights.loc[weights["layer"] == layer, "index"])
        panel.scatter(places[layer], np.zeros(count), 5, np.where(used, INK, FAINT), linewidths=0, zorder=3)
        panel.text(places[layer].mean(), -0.08, label, color=MUTED, ha="center", va="top", size=9)
    places["output"] = width * np.array([0.25, 0.5, 0.75])
    panel.scatter(places["output"], np.full(len(_OUTPUTS), 2), 45, INK, zorder=3)
    for place, label in zip(places["output"], _OUTPUTS, strict=True):
        panel.text(place, 2.1, label, color=MUTED, ha="center", size=9)

    alive, rank = np.unique(weights["hidden"], return_inverse=True)
    hidden = np.linspace(0, width, len(alive) + 2)[1:-1]
    panel.scatter(hidden, np.ones(len(alive)), min(45, 900 / len(alive)), "white", edgecolors=INK, zorder=3)
    ends = [
        (places[layer][index], 2 * (layer == "output"))
        for layer, index in weights[["layer", "index"]].to_numpy()
    ]
    sizes = weights["weight"].abs() / weights["weight"].abs().max()
    lines = LineCollection(
        [[end, (hidden[unit], 1)] for end, unit in zip(ends, rank, strict=True)],
        colors=np.where(weights["weight"] > 0, BLUE, RED).tolist(),
        linewidths=(0.15 + 2.6 * sizes).tolist(),
        alpha=0.75 if len(weights) < 400 else 0.25,
        rasterized=len(weights) >= 400,
    )
    panel.add_collection(lines)
    panel.set_ylim(-0.25, 2.25)
    legend(figure, _key({"positive": BLUE, "negative": RED}))
    return figure


def _draw_paths(panel: Axes, rows: pd.DataFrame) -> None:
    for _, path in rows.groupby("attempt"):
        colour = _ENDING_COLOURS[path["ending"].iloc[0]]
        panel.plot(path["x"], path["y"], color=colour, linewidth=1, marker="o", markevery=[0], markersize=3)
    panel.set_aspect("equal")
    panel.grid(False)


def _draw_arena(panel: Axes, rows: pd.DataFrame) -> None:
    wall, starts = layout.WALL, rows[rows["step"] == 0]
    panel.add_patch(Rectangle((-wall, -wall), 2 * wall, 2 * wall, fill=False, color=FAINT))
    panel.add_patch(Circle((0, 0), layout.TARGET_RADIUS, color=GREEN))
    for centre in starts[["obstacle_x", "obstacle_y"]].dropna().to_numpy():
        panel.add_patch(Circle(centre, layout.OBSTACLE_RADIUS, color=FAINT))
    # The search task only turns, so a path alone would show nothing.
    for poses, colour in ((starts, FAINT), (rows.groupby("attempt").tail(1), INK)):
        arrows = 45 * np.cos(poses["heading"]), 45 * np.sin(poses["heading"])
        panel.quiver(poses["x"], poses["y"], *arrows, color=colour, scale_units="xy", scale=1, width=0.005)
    panel.set_axis_off()


@styled
def robot_paths(results: Results, run_id: str) -> Figure:
    """A few episodes of the pruned network without noise. Dots mark their starts."""
    paths = results.table("paths", [run_id])
    on_line = paths["side"].notna().all()
    parts = paths.groupby("side" if on_line else "obstacle")
    figure, panels = new_figure(3.6 if len(parts) == 1 else 2.8, columns=len(parts), sharey=True)
    for panel, (part, rows) in zip(panels, parts, strict=True):
        if on_line:
            panel.plot(*np.transpose(layout.line_points(rows["side"].iloc[0])), color="#e3e7ec", linewidth=9)
            panel.set(xlim=(-80, 80), ylim=(-70, 70), xlabel="mm")
        else:
            _draw_arena(panel, rows)
            if len(parts) > 1:
                panel.set_title("with an unseen obstacle" if part else "as trained")
        _draw_paths(panel, rows)
    legend(
        figure,
        _key({name: colour for name, colour in _ENDING_COLOURS.items() if name in set(paths["ending"])}),
    )
    return figure
