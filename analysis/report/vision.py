"""The report's figures for direct vision."""

from collections.abc import Iterator
from functools import partial

from ..figures.vision import robot_paths, skeleton
from ..results import Results
from ..wording import counted
from .story import Panel, Story


def _is_vision(results: Results) -> bool:
    return (
        "network.prune_below" in results.manifest.settings and "experiment" not in results.manifest.settings
    )


def panels(story: Story) -> Iterator[Panel]:
    for group in story.with_baseline(story.leaders):
        results, run_id = group.results, group.best_run
        if not _is_vision(results) or results.table("paths", [run_id], ["run_id"]).empty:
            continue
        name = f"{results.name}, {group.label}" if len(story.sweeps) > 1 else group.label
        run = results.runs.query("run_id == @run_id").iloc[0]
        caption = (
            f"The best run, {run_id}, keeps {counted(int(run['units']), 'weight')}: {run['pruned']:.1%} are "
            "pruned. Thicker lines are larger weights."
        )
        yield Panel(f"The surviving skeleton: {name}", caption, partial(skeleton, results, run_id))
        caption = "The same pruned network, without noise. Dots are starts."
        if run["env"] != "vision-line":
            caption += " Arrows are the first and last heading."
        if run["env"] == "vision-search-reach":
            caption += " Each path on the right meets only the obstacle midway to its target."
        yield Panel(f"The robot's paths: {name}", caption, partial(robot_paths, results, run_id))
