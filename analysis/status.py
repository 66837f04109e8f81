"""Where a sweep stands, for a terminal."""

import time
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.table import Table

from .folder import Progress
from .fronts import contenders, on_search_front
from .results import ROLE_NAMES, Results, load
from .summaries import failures, searched, summary
from .wording import counted, duration, number, setting_text, span

_MOST_LINES = 8
_SILENCE_SECONDS = 120


def _state(results: Results, progress: Progress) -> Iterator[str]:
    spent = duration(progress.elapsed_seconds)
    if progress.state == "finished":
        yield f"Finished in {spent}."
    elif results.folder.is_driven():
        left = "" if progress.seconds_left is None else f", about {duration(progress.seconds_left)} left"
        phase = " on the hold-out seeds" if progress.phase == "holdout" else ""
        yield f"Running{phase}: {progress.share_done:.0%} done in {spent}{left}."
        yield f"{counted(progress.workers, 'worker')}, {progress.busy_share:.0%} busy."
        yield from progress.notices
        if (silence := time.time() - progress.updated) > _SILENCE_SECONDS:
            yield f"The driver has written nothing for {duration(silence)}."
    else:
        yield f"Not running here: {progress.share_done:.0%} done in {spent}. The same command goes on."
    if results.manifest.command == "run":
        planned = f" of {progress.trials:,}" if progress.trials else ""
        yield f"Trials done: {progress.trials_done:,}{planned}. Runs done: {len(results.runs):,}."


def _table(title: str, headings: list[str], rows: list[list[str]]) -> Table:
    table = Table(title=title, title_justify="left", box=None, pad_edge=False, min_width=len(title))
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold", min_width=min(len(heading), 12))
    for row in rows:
        table.add_row(*row)
    return table


def _unfinished(progress: Progress) -> Table:
    rows = [
        [
            run.run_id,
            "baseline" if run.trial is None else str(run.trial),
            str(run.seed),
            f"{run.episodes_done:,} of {run.episodes:,}",
            "–" if run.recent_score is None else number(run.recent_score),
        ]
        for run in progress.running[:_MOST_LINES]
    ]
    title = counted(len(progress.running), "unfinished run")
    return _table(title, ["run", "trial", "seed", "episode", "recent score"], rows)


def _front(results: Results) -> Table:
    settings, every = searched(results), summary(results)
    baseline = every[every["baseline"] & (every["role"] == results.role)]
    front = on_search_front(results, contenders(results)).sort_values("units")
    shown = ("score", "units", *settings)
    others = [name for name in results.manifest.objectives if name in every and name not in shown]
    rows = [
        [
            str(row["trial"]) if kind == "front" else kind,
            number(row["units"]),
            number(row["score"]),
            span(row["low"], row["high"]),
            *(number(row[each]) for each in others),
            *(setting_text(row[each]) for each in settings),
        ]
        for kind, frame in (("front", front), ("baseline", baseline))
        for row in frame.to_dict("records")
    ]
    headings = ["trial", "units", results.manifest.score_label, "95% interval", *others, *settings]
    title = f"The front, on {ROLE_NAMES[results.role]} seeds"
    return _table(title if results.manifest.command == "run" else "The run", headings, rows)


def print_status(path: Path) -> None:
    results = load(path)
    progress = results.folder.progress()
    # Names and errors are users' text, so nothing in them is read as markup.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000
    console.print(f"{results.name}:", *(_state(results, progress) if progress else ["Starting."]))
    if progress and progress.running:
        console.print("", _unfinished(progress))
    if (table := _front(results)).row_count:
        console.print("", table)
    if diverged := int((results.runs["status"] == "diverged").sum()):
        console.print(f"\n{counted(diverged, 'run')} diverged.")
    errors = failures(results)
    if len(errors):
        console.print(f"\n{counted(errors['runs'].sum(), 'run')} failed:")
    for row in errors.head(_MOST_LINES).to_dict("records"):
        console.print(f"{row['runs']:>5} × {row['error']}")
