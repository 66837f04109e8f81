"""Numbers and names as people read them."""

import math

_COLUMN_LABELS = {
    "units": "units",
    "visited_units": "units ever updated",
    "cpu_seconds": "CPU time of a run (s)",
    "episodes_done": "episodes",
}


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, but all of a whole part."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    is_whole = abs(value) >= 10 ** (digits - 1) - 0.05
    return (f"{value:,.0f}" if is_whole else f"{value:.{digits}g}").replace("-", "−")


def percent(share: float) -> str:
    return f"{number(100 * share)}%" if math.isfinite(share) else number(share)


def short(value: float) -> str:
    """For an axis: 20k, 5M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}".replace("-", "−")
    return f"{value:g}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(low: float, high: float) -> str:
    return "too few seeds" if math.isnan(low) else f"{number(low)} to {number(high)}"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if seconds < 90:
        return f"{seconds:.2g} s"
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60:02} min"


def scored(value: float, score_label: str) -> str:
    """With the unit, if the label ends in one: 21.3 m, from "distance (m)"."""
    _, bracket, unit = score_label.rpartition(" (")
    return (
        f"{number(value)}\N{NO-BREAK SPACE}{unit[:-1]}" if bracket and unit.endswith(")") else number(value)
    )


def column_label(column: str, score_label: str) -> str:
    labels = _COLUMN_LABELS | {"score": score_label, "eval_score": f"{score_label}, without noise"}
    return labels.get(column, column.replace("_", " "))


def clipped(text: str, width: int = 40) -> str:
    """Short enough for a legend. The end is kept too, since that is where paths differ."""
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-(width // 2) :]}"


def setting_text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
