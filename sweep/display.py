"""What the terminal shows during a sweep and at its end."""

import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from ..analysis.folder import Progress
from ..analysis.wording import counted, number, setting_text
from .agenda import Agenda
from .plan import Command
from .setting import Setting
from .trial import Row, mean_of

_SECONDS_BETWEEN_LINES = 10.0
_DIGITS = 4


@contextmanager
def live_progress(command: Command) -> Iterator[Callable[[Progress], None]]:
    """Each notice is printed once, above the progress."""
    told: set[str] = set()

    def show(progress: Progress) -> None:
        for notice in progress.notices:
            if notice not in told:
                told.add(notice)
                print(notice, file=sys.stderr, flush=True)
        show_progress(progress)

    with _bar_or_lines(command) as show_progress:
        yield show


@contextmanager
def _bar_or_lines(command: Command) -> Iterator[Callable[[Progress], None]]:
    """A bar in a terminal, and plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield _line_printer(command)
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("starting", total=1.0)
        yield lambda now: bar.update(
            task, completed=now.share_done, description=_line(now, command), refresh=True
        )


def _line_printer(command: Command) -> Callable[[Progress], None]:
    printed_at = -math.inf

    def show(progress: Progress) -> None:
        nonlocal printed_at
        if time.monotonic() - printed_at >= _SECONDS_BETWEEN_LINES:
            printed_at = time.monotonic()
            print(_line(progress, command), file=sys.stderr, flush=True)

    return show


def _line(progress: Progress, command: Command) -> str:
    parts = [f"{progress.share_done:.0%}"]
    if command == "train":
        for run in progress.running:
            parts.append(f"episode {run.episodes_done:,} of {run.episodes:,}")
            parts += [f"score {run.recent_score:.4g}"] if run.recent_score is not None else []
    else:
        of = f" of {progress.trials}" if progress.trials else ""
        parts.append("hold-out" if progress.phase == "holdout" else f"{progress.trials_done}{of} trials")
        parts.append(f"{progress.runs_done} runs done, {len(progress.running)} running")
        parts += [f"{progress.runs_failed} failed"] if progress.runs_failed else []
    if progress.seconds_left is not None:
        parts.append(f"about {timedelta(seconds=round(progress.seconds_left))} left")
    return ", ".join(parts)


def closing_lines(agenda: Agenda) -> list[str]:
    rows = [run.row for run in agenda.runs.values() if run.row]
    failed = [row for row in rows if row["status"] == "failed"]
    if agenda.plan.command == "train":
        names = ("score", "eval_score", "units", "episodes_done", "cpu_seconds")
        figures = [
            f"{name} {number(rows[0][name], _DIGITS)}" for name in names if rows[0].get(name) is not None
        ]
        return [f"Run {rows[0]['run_id']} {rows[0]['status']}: {', '.join(figures)}"]
    lines = _front_lines(agenda) if agenda.front else ["No trial completed, so there is no front."]
    if failed:
        lines.append(f"{len(failed)} of {len(rows)} runs failed; --retry-failed tries them again.")
        lines.append(f"The first error: {failed[0]['error']}")
    return lines


def _front_lines(agenda: Agenda) -> list[str]:
    """With hold-out figures where there are any: the search's own are those that it picked its winners by."""
    plan = agenda.plan
    seeds = plan.holdout_seeds or plan.search_seeds
    names = list(dict.fromkeys(["score", "units", *plan.sweep.objectives]))

    def line(label: str, setting: Setting) -> list[str]:
        rows = [run.row for seed in seeds if (run := agenda.runs.get(setting.run_id(seed))) and run.row]
        values = [setting_text(setting.values.get(path)) for path in plan.axes]
        return [label, *(_estimate(rows, name) for name in names), *values]

    table = [["trial", *names, *plan.axes]]
    for trial in sorted(agenda.front, key=lambda trial: trial.figures["units"] or 0):
        table.append(line(str(trial.number), trial.setting))
    if plan.baseline:
        table.append(line("baseline", plan.baseline))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    basis = counted(len(seeds), "hold-out seed" if plan.holdout_seeds else "search seed")
    caution = ", which flatter it" if len(agenda.trials) > 1 and not plan.holdout_seeds else ""
    title = (
        f"The front of {counted(len(agenda.trials), 'trial')}: means ± standard errors on {basis}{caution}."
    )
    return [title, *("  ".join(map(str.rjust, cells, widths)) for cells in table)]


def _estimate(rows: Sequence[Row], name: str) -> str:
    if (mean := mean_of(rows, name)) is None:
        return "–"
    spread = statistics.stdev(row[name] for row in rows) if len(rows) > 1 else 0
    return number(mean, _DIGITS) + (f" ± {number(spread / math.sqrt(len(rows)), 2)}" if spread else "")
