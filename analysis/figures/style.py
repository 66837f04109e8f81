"""The look that all figures share. It never changes a user's own matplotlib settings."""

import functools
import io
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap

from ..wording import clipped, short

INK, MUTED, FAINT = "#1f2733", "#5d6877", "#b9c1cc"
# Okabe and Ito's colours, which stay apart for colour-blind readers. Their yellow is too pale on white.
COLOURS = BLUE, RED, GREEN, PINK, AMBER, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
ORDERED = ListedColormap(mpl.colormaps["viridis"](np.linspace(0.82, 0, 256)))
"""From light to dark, as a quantity grows."""

WIDTH = 4.8
"""Inches. Narrow enough that the text stays readable on a phone, or in one column of a paper."""

MOST_VECTOR_POINTS = 500
"""More are drawn as pixels, which keeps an SVG small."""

_SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # A $ in a user's text is a dollar.
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.wspace": 0.06,
    "figure.constrained_layout.hspace": 0.04,
    "grid.color": "#edf0f3",
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in (("color", FAINT), ("labelcolor", MUTED))
    },
    **{f"{axis}tick.labelsize": 9 for axis in "xy"},
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 1.5,
    "legend.columnspacing": 1.3,
    "legend.handletextpad": 0.5,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "critsweep",
    "pdf.fonttype": 42,
}

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def styled(draw: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @functools.wraps(draw)
    def in_style(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with mpl.rc_context(_SETTINGS):
            return draw(*args, **kwargs)

    return in_style


class Figure(matplotlib.figure.Figure):
    """Keeps its style when it is saved, and shows in a notebook without pyplot."""

    @styled
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue(), {"width": round(110 * self.get_figwidth())}


def new_figure(
    height: float = 3.3, rows: int = 1, columns: int = 1, **grid: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **grid).flat)


def small_multiples(count: int, **grid: Any) -> tuple[Figure, list[Axes]]:
    """So many panels, two abreast."""
    rows = (count + 1) // 2
    figure, panels = new_figure(max(1.5 * rows + 0.4, 3.0), rows, min(count, 2), **grid)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def legend(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    """Above the axes, where it can hide nothing, in as many columns as fit."""
    if not entries:
        return
    labels = [clipped(label, 56) for _, label in entries]
    characters_a_line, handle = 80, 7

    def width(columns: int) -> int:
        return sum(max(map(len, part)) + handle for part in np.array_split(np.array(labels), columns))

    columns = max(
        count for count in range(1, len(labels) + 1) if count == 1 or width(count) <= characters_a_line
    )
    figure.legend([artist for artist, _ in entries], labels, loc="outside upper left", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.19 * ((len(labels) - 1) // columns))


def count_ticks(axis: Axis, most: int = 5) -> None:
    axis.set_major_locator(ticker.MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(lambda value, _: short(value))


def log_ticks(axis: Axis, most: int = 7) -> None:
    """Plain numbers on a logarithmic axis, once its data are drawn."""
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    if decades < 0.8:
        axis.set_major_locator(ticker.MaxNLocator(most - 2, steps=[1, 2, 5, 10]))
    else:
        within = next((each for each in ((1, 2, 5), (1, 3)) if decades * len(each) <= most), (1,))
        axis.set_major_locator(ticker.LogLocator(subs=within, numticks=None if within[1:] else most))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: short(value))


def say_empty(panel: Axes, text: str) -> None:
    panel.text(0.5, 0.5, text, color=MUTED, ha="center", va="center", transform=panel.transAxes)
    panel.set(xticks=[], yticks=[])
