"""Which figures a report holds. A section yields only those that the results have data for."""

from collections.abc import Callable, Iterator
from functools import partial

from .. import figures
from ..critical import best_finder, distinctness
from ..figures.settings import THRESHOLDS
from ..fronts import contenders
from ..influence import FEWEST_TRIALS
from ..results import ROLE_NAMES, Group, Results
from ..summaries import searched
from ..wording import column_label, counted
from . import vision
from .story import Panel, Story

_MOST_ROWS = 16
_MOST_RUNS = 30


def _about(group: Group, story: Story) -> str:
    if story.is_one_run:
        return ""
    name = f"{group.results.name}, {group.label}" if len(story.sweeps) > 1 else group.label.capitalize()
    return f"{name}, on {counted(len(group.scored), f'{ROLE_NAMES[group.role]} seed')}."


def _titled(title: str, results: Results, story: Story) -> str:
    return f"{title}: {results.name}" if len(story.sweeps) > 1 else title


def learning(story: Story) -> Iterator[Panel]:
    for results in story.sweeps:
        progress = results.folder.progress()
        running = [run.run_id for run in progress.running] if progress else []
        running = [*running, *([] if story.featured else results.runs["run_id"])][:_MOST_RUNS]
        shown = [
            each for group in story.compared if group.results is results for each in group.scored["run_id"]
        ]
        results.curves([*shown, *running])  # One pass over the episodes serves all the figures.
        if len(results.curves(running)):
            draw = partial(figures.runs, results, running)
            yield Panel(_titled("Runs so far", results, story), "Each as far as it came.", draw)
    if (featured := story.featured) is None:
        return
    curves = partial(figures.learning_curves, story.compared)
    several = len(featured.scored) > 1 or len(story.compared) > 1
    if several:
        caption = (
            "Means over seeds and over windows of episodes. With five seeds or more, bands are 95% intervals."
        )
        yield Panel("By episode", caption, curves)
    caption = f"{_about(featured, story)} Episodes that began at a restart are left out."
    draw = partial(figures.runs, featured.results, list(featured.scored["run_id"])[:_MOST_RUNS])
    yield Panel("Run by run" if several else "By episode", caption, draw)
    yield Panel("By step", "As far as each setting's shortest run.", partial(curves, by="steps"))
    yield Panel("By CPU time", "Seconds on one core.", partial(curves, by="cpu_seconds"))
    grows = (group.results.curves(group.scored["run_id"])["units"].nunique() > 1 for group in story.compared)
    if several and any(grows):
        yield Panel("Units by episode", "Means over seeds.", partial(curves, value="units"))
    if any(len(group.scored) > 1 for group in story.reported):
        rows = story.reported if len(story.reported) <= _MOST_ROWS else story.compared
        caption = "A mean can hide runs that never took off. With five seeds or more, bars are 95% intervals."
        yield Panel("Every seed", caption, partial(figures.seeds, rows))


def costs(story: Story) -> Iterator[Panel]:
    if sum(len(contenders(each, "search")) for each in story.sweeps) < 2:
        return
    front, first = partial(figures.front, story.sweeps, role="search"), story.sweeps[0]
    objectives = list(first.manifest.objectives)
    shared = all(set(objectives) <= set(each.manifest.objectives) & set(each.runs) for each in story.sweeps)
    if shared and len(objectives) == 2 and set(objectives) != {"score", "units"}:
        labels = " against ".join(column_label(each, first.manifest.score_label) for each in objectives)
        draw = partial(figures.front, story.sweeps, measure=objectives[0], cost=objectives[1])
        yield Panel("The sweep's own objectives", f"The front of {labels}.", draw)
    if any(each.runs["visited_units"].notna().any() for each in story.sweeps):
        caption = "Units that learning never reached could be left out."
        yield Panel("Against visited units", caption, partial(front, cost="visited_units"))
    yield Panel("Against CPU time", "What one run costs.", partial(front, cost="cpu_seconds"))
    caption = (
        "The area under the front after each trial. If it still rises at the end, more trials would pay."
    )
    yield Panel("The search's progress", caption, partial(figures.hypervolume, story.sweeps))


def settings(story: Story) -> Iterator[Panel]:
    for results in story.sweeps:
        trials = len(contenders(results, "search"))
        if trials < 2 or not searched(results):
            continue
        if trials >= FEWEST_TRIALS:
            caption = "Each setting taken alone. The search favours good regions, so read these as a ranking."
            yield Panel(
                _titled("What matters", results, story), caption, partial(figures.importance, results)
            )
        caption = "Search seeds. If the front crowds one end of a range, widen it."
        yield Panel(_titled("Score by setting", results, story), caption, partial(figures.effects, results))
        if set(THRESHOLDS) <= set(searched(results)):
            caption = "Search seeds. The other settings vary too."
            yield Panel(
                _titled("The two thresholds", results, story), caption, partial(figures.plane, results)
            )


def critical_states(story: Story) -> Iterator[Panel]:
    if (group := story.detecting) is None:
        return
    results, about = group.results, _about(group, story)
    yield Panel("Round by round", f"{about} Below: why a sample gave none.", partial(figures.rounds, group))
    if results.table("critical_states", group.scored["run_id"], ["run_id"]).empty:
        return
    caption = (
        f"{about} Darker cells hold more samples. A threshold outside the cloud passes all of them, or none."
    )
    yield Panel("Match and divergence", caption, partial(figures.thresholds, group))
    if (run_id := best_finder(group)) is None:
        return
    ranks = " and ".join(
        f"{100 * rank:.0f} by {by}" + (f" ({100 * low:.0f} to {100 * high:.0f})" if low <= high else "")
        for by, rank, low, high, _ in distinctness(group).to_numpy()
    )
    caption = f"{about} The median critical state is at percentile {ranks}. An ordinary one is at 50."
    yield Panel("Merely frequent, or merely surprising?", caption, partial(figures.surroundings, group))

    caption = f"Run {run_id}. A darker state was found in a later round."
    yield Panel("Where they lie", caption, partial(figures.critical_states, results, run_id))
    if (results.table("trajectories", [run_id], ["run_id", "kind"])["kind"] == "tail").any():
        caption = f"Run {run_id}: the sharpest parting of the last round that found one."
        yield Panel(
            "A failure parts from the best episode", caption, partial(figures.parting, results, run_id)
        )


def behaviour(story: Story) -> Iterator[Panel]:
    shown = [
        group
        for group in story.with_baseline(story.leaders[:4])
        if group.results.manifest.state_labels and len(group.results.table("trajectories", [group.best_run]))
    ]
    if shown:
        caption = "The best episode of each setting's best run, with its noise."
        yield Panel("Best episodes", caption, partial(figures.best_episodes, shown))


SECTIONS: list[tuple[str, Callable[[Story], Iterator[Panel]]]] = [
    ("Learning", learning),
    ("The network and the robot", vision.panels),
    ("The search", costs),
    ("The search", settings),
    ("States and trajectories", behaviour),
    ("States and trajectories", critical_states),
]
"""In order. Entries with the same title share a heading."""
