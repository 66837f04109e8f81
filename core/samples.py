"""One round's examination of the latest episodes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..envs.task import Floats
from .detection import Parting, Windows, find_parting, whole_steps
from .memory import Memory, path_in
from .settings import Settings

# What became of a sample, in the order of the tests that it meets.
VERDICTS = ("not_failed", "too_short", "no_match", "no_divergence", "passed")

_SHORTEST_TAIL = 8  # steps; fewer leave the match next to nothing to compare


class Candidate(NamedTuple):
    """A failed episode's tail, and where it parts from the exemplar that it follows best."""

    episode: int
    tail: Floats
    agent: int
    windows: Windows
    parting: Parting
    passed: bool


def windows_of(settings: Settings) -> Windows:
    boxes, dt = settings.boxes, settings.task.dt
    return whole_steps(max(round(boxes.ld / dt), 2), boxes.lm / dt, boxes.lp / dt)


def examine(memory: Memory, settings: Settings, periods: Floats) -> tuple[list[Candidate], Counter[str]]:
    """The candidates in falling order of divergence, and how many samples met each verdict."""
    boxes, full_windows = settings.boxes, windows_of(settings)
    compared = np.flatnonzero([dimension.compared for dimension in settings.task.dimensions])
    exemplars = [path_in(memory.exemplars, agent)[:, compared] for agent in range(len(memory.best_scores))]
    shortest = min(_SHORTEST_TAIL, full_windows.tail) if boxes.short_episodes else full_windows.tail

    def judge(slot: int) -> tuple[str, Candidate | None]:
        episode, whole_tail = int(memory.tails.episodes[slot]), path_in(memory.tails, slot)
        if not len(whole_tail):
            return "not_failed", None
        found = []
        for agent, exemplar in enumerate(exemplars):
            steps = min(len(whole_tail), len(exemplar)) - 1
            # An exemplar would match itself best, and so hide where it parts from the others.
            if steps >= shortest and (len(exemplars) == 1 or episode != memory.exemplars.episodes[agent]):
                tail, windows = whole_tail[-steps - 1 :], full_windows.shrunk_to(steps)
                parting = find_parting(tail[:, compared], exemplar, periods[compared], windows)
                passed = parting.match < boxes.mu_match and parting.divergence > boxes.mu_critical
                found.append(Candidate(episode, tail, agent, windows, parting, passed))
        if not found:
            return "too_short", None
        best = min(found, key=lambda candidate: candidate.parting.match)
        matched = best.parting.match < boxes.mu_match
        return "passed" if best.passed else "no_divergence" if matched else "no_match", best

    judged = [judge(slot) for slot in np.flatnonzero(memory.tails.episodes).tolist()]
    candidates = sorted((each for _, each in judged if each), key=lambda each: -each.parting.divergence)
    return candidates, Counter(verdict for verdict, _ in judged)
