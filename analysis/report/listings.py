"""The report's tables, as text."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..comparisons import compare_at, paired_difference, shared_seeds
from ..results import ROLE_NAMES, Group
from ..statistics import Estimate, estimate
from ..summaries import default_take_off, failures, setbacks
from ..wording import counted, duration, number, percent, scored
from .points import point_of
from .story import Story

_MOST_ERRORS = 10
_BUDGETS = 4


class Cell(NamedTuple):
    text: str
    note: str = ""
    link: str = ""


class Listing(NamedTuple):
    title: str
    caption: str
    headings: list[str]
    rows: list[list[Cell]]
    prose: bool = False
    """Whether the cells hold sentences rather than numbers."""


def _cell(value: float, low: float, high: float, *_: object) -> Cell:
    return Cell(number(value), "" if np.isnan(low) else f"{number(low)} to {number(high)}")


def _share_cell(share: Estimate) -> Cell:
    return Cell(
        f"{share.value * share.runs:.0f} of {share.runs}", f"{percent(share.low)} to {percent(share.high)}"
    )


def _difference_cell(group: Group, other: Group | None) -> Cell:
    if other is None or other == group or shared_seeds(group, other).empty:
        return Cell("–")
    return _cell(*paired_difference(group, other))


def _front(story: Story) -> Listing:
    take_off, label = default_take_off(story.sweeps), story.sweeps[0].manifest.score_label
    references = {answer.results: answer.reference for answer in story.answers}
    rows = []
    for group in story.reported:
        results, scores = group.results, group.scored["score"]
        link = point_of(story.sweeps, group)
        rows.append(
            [
                Cell(group.label, results.name if len(story.sweeps) > 1 else "", link),
                Cell(number(group.mean("units"))),
                _cell(*estimate(scores)),
                _difference_cell(group, references[results]),
                _cell(*estimate(scores, "median")),
                _cell(*estimate(scores, "iqm")),
                Cell(number(group.mean("eval_score"))),
                _share_cell(setbacks(group, take_off).share),
                Cell(str(len(scores)), ROLE_NAMES[group.role]),
            ]
        )
    caption = (
        f"Scores are {label}. Under each is its 95% interval, given five seeds or more. The difference is "
        f"paired by seed, against the baseline or, without one, the best setting. A lost run "
        f"failed, diverged or ended below {scored(take_off, label)}: halfway from the task's worst score "
        "to the best setting's."
    )
    headings = [
        "",
        "Units",
        "Mean",
        "Difference",
        "Median",
        "Interquartile mean",
        "Without noise",
        "Lost runs",
        "Seeds",
    ]
    return Listing("In figures", caption, headings, rows)


def _budgets(story: Story) -> Listing:
    sizes = [group.mean("units") for group in story.reported if group.label != "baseline"]
    budgets = np.unique(np.quantile(sizes or [0], np.linspace(1 / _BUDGETS, 1, _BUDGETS), method="higher"))
    rows = [
        [
            Cell(row["sweep"], f"trial {row['trial']}, {ROLE_NAMES[row['role']]} seeds"),
            Cell(number(row["budget"])),
            Cell(number(row["units"])),
            _cell(row["score"], row["score_low"], row["score_high"]),
            _cell(*(row.get(column, np.nan) for column in ("difference", "low", "high"))),
        ]
        for row in compare_at(story.sweeps, budgets).to_dict("records")
    ]
    caption = (
        "Each sweep's best setting within a budget, chosen on its search seeds. "
        f"The difference is paired by seed, against {story.sweeps[0].name}."
    )
    return Listing("At equal budgets", caption, ["", "Budget", "Units used", "Mean", "Difference"], rows)


def comparisons(story: Story) -> list[Listing]:
    listings = [_front(story)] if story.reported and not story.is_one_run else []
    if sum(len(each.trials) > 1 for each in story.sweeps) > 1:
        listings.append(_budgets(story))
    return [each for each in listings if each.rows]


def records(story: Story) -> list[Listing]:
    errors = failures(story.sweeps)
    failed = [
        [Cell(counted(row["runs"], "run"), f"{row['sweep']}, {row['run_id']}"), Cell(row["error"])]
        for row in errors.head(_MOST_ERRORS).to_dict("records")
    ]
    more = f"The {_MOST_ERRORS} commonest of {len(errors)}." if len(errors) > _MOST_ERRORS else ""
    origins = []
    for results in story.sweeps:
        runs, manifest = results.runs, results.manifest
        statuses: pd.Series = runs["status"].value_counts()
        work = f"{counted(len(results.trials), 'trial')}, {duration(runs['cpu_seconds'].sum())} of CPU"
        origins.append(
            [
                Cell(
                    results.name, str(manifest.settings.get("experiment") or manifest.settings.get("env", ""))
                ),
                Cell(
                    work, ", ".join(f"{counted(count, 'run')} {status}" for status, count in statuses.items())
                ),
                Cell(
                    ", ".join(runs["cpu"].dropna().unique()),
                    ", ".join(map(" ".join, manifest.versions.items())),
                ),
            ]
        )
    listings = [
        Listing("Failures", more, ["Where", "Error"], failed, prose=True),
        Listing("Where this comes from", "", ["Results", "Work", "Made with"], origins, prose=True),
    ]
    return [each for each in listings if each.rows]
