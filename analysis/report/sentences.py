"""The answer, and what the reader must know before trusting it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..comparisons import paired_difference, shared_seeds
from ..results import ROLE_NAMES, Group, Results
from ..statistics import FEWEST_SEEDS, estimate
from ..wording import counted, number, percent, scored, span
from .story import Answer, Story


class Statement(NamedTuple):
    headline: str
    details: list[str]
    cautions: list[str]


def _mean_score(group: Group) -> str:
    return scored(group.mean("score"), group.results.manifest.score_label)


def _reference_name(answer: Answer) -> str:
    assert answer.reference
    name = "the baseline" if answer.reference.label == "baseline" else "the best setting"
    return (
        name if answer.reference.results is answer.results else f"{name} in {answer.reference.results.name}"
    )


def _goal(story: Story, answer: Answer) -> str:
    if story.score is not None:
        return f"a score of {scored(story.score, answer.results.manifest.score_label)}"
    share = "" if story.wanted_share == 1 else f"{percent(story.wanted_share)} of "
    name = _reference_name(answer)
    is_own = answer.reference and answer.reference.results is answer.results
    return f"{share}{name}'s score" if is_own else f"{share}the score of {name}"


def _without_scores(results: Results) -> str:
    count, endings = len(results.runs), sorted(set(results.runs["status"]))
    if not count:
        return "No run has finished yet."
    if {"complete", "stopped"}.intersection(endings):
        return "No trial has completed all its runs, so there is no front."
    return f"{'The run' if count == 1 else f'All {count:,} runs'} {' or '.join(endings)}."


def _headline(story: Story, answer: Answer, group: Group) -> str:
    units, ratio = number(group.mean("units")), answer.fewest.share_of_reference.value
    if len(answer.results.runs) == 1:
        return f"The run scores {_mean_score(group)} with {units} units."
    if answer.fewest.group is None:
        best = f"The best scores {_mean_score(group)} with {units} units."
        return f"No setting reaches {_goal(story, answer)}. {best}"
    if story.score is None and answer.reference == group:
        score, share = _mean_score(group), percent(story.wanted_share)
        if len(answer.results.trials) == 1:
            return f"Its one setting scores {score} with {units} units."
        whose = "The baseline's" if group.label == "baseline" else "The best"
        rest = f"Nothing smaller on the front reaches {share} of it."
        return f"{whose} score, {score}, takes {units} units. {rest}"
    if story.score is not None or answer.reference is None:
        return f"{units} units reach {_goal(story, answer)}."
    whole = number(answer.reference.mean("units"))
    if ratio > 1:
        return f"It takes {units} units to reach {_goal(story, answer)}: more than its own {whole}."
    return f"{units} units reach {_goal(story, answer)}: {percent(ratio)} of its {whole} units."


def _details(story: Story, answer: Answer, group: Group) -> Iterator[str]:
    if len(answer.results.runs) == 1:
        return
    score, (_, _, units, ratio) = estimate(group.scored["score"]), answer.fewest
    spread = "" if score.too_few else f" (95% interval {span(score.low, score.high)})"
    seeds = counted(score.runs, f"{ROLE_NAMES[group.role]} seed")
    yield f"{group.label.capitalize()} scores {_mean_score(group)}{spread} on {seeds}."

    if (reference := answer.reference) and reference != group:
        name, difference = _reference_name(answer), ""
        if len(shared_seeds(group, reference)) >= FEWEST_SEEDS:
            paired = paired_difference(group, reference)
            gap = scored(paired["difference"], answer.results.manifest.score_label)
            difference = f"; seed by seed, the difference is {gap} ({span(paired['low'], paired['high'])})"
        yield f"{name[0].upper()}{name[1:]} scores {_mean_score(reference)}{difference}."
    if units.low < math.inf:
        if units.high == math.inf:
            yield f"Other seeds could put the answer as low as {number(units.low)} units, or out of reach."
        elif units.low < units.high:
            shares = "" if math.isnan(ratio.low) else f" ({percent(ratio.low)} to {percent(ratio.high)})"
            yield f"The answer's own interval is {span(units.low, units.high)} units{shares}."
        else:
            yield "Resampling the seeds leaves the answer as it is."


def _cautions(answer: Answer, group: Group | None) -> Iterator[str]:
    results, progress = answer.results, answer.results.folder.progress()
    if progress and progress.state != "finished":
        state = "Still running" if results.folder.is_driven() else "Interrupted"
        yield f"{state}, {progress.share_done:.0%} done: these figures will change."
    if group is None:
        return
    if (seeds := answer.fewest.cost.runs if answer.fewest.group else len(group.scored)) < FEWEST_SEEDS:
        yield (
            f"{counted(seeds, 'seed')} {'is' if seeds == 1 else 'are'} too few for an interval, which takes "
            + (f"{FEWEST_SEEDS}.")
        )
    if results.manifest.sweep["baseline"] and results.baseline() is None:
        yield "The baseline has no score on these seeds."
    if group.role == "search" and len(results.trials) > 1:
        yield "These seeds chose the front, so they flatter it. Hold-out seeds give fair figures."
    if failed := int((results.runs["status"] == "failed").sum()):
        yield f"{counted(failed, 'run')} of {len(results.runs):,} failed, and no mean includes them."


def statement(story: Story, answer: Answer) -> Statement:
    group = answer.group
    cautions = list(_cautions(answer, group))
    if group is None:
        return Statement(_without_scores(answer.results), [], cautions)
    return Statement(_headline(story, answer, group), list(_details(story, answer, group)), cautions)
