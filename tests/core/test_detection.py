from collections import Counter
from math import pi

import numpy as np
import pytest

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.detection import Windows, box_centre, find_parting
from critsweep.core.samples import examine
from critsweep.core.settings import Settings

WINDOWS = Windows(tail=100, match=50, parting=10)
NO_PERIODS = np.zeros(4)
STEPS = np.arange(400)[:, None]
EXEMPLAR = np.sin(STEPS * [0.031, 0.047, 0.053, 0.071])


def tail_parting_at(offset, step, length=101):
    """It follows the exemplar up to a slight drift, which pauses at `step`, and then veers off."""
    rates = np.full(length - 1, 1e-5)
    rates[step], rates[step + 1 :] = 0, 0.02
    return EXEMPLAR[offset : offset + length] + np.append(0, np.cumsum(rates))[:, None]


def by_the_equations(tail, exemplar, windows):
    def match(offset):
        gaps = np.abs(tail - exemplar[offset : offset + len(tail)])[: windows.match + 1]
        return np.linalg.norm(gaps.var(axis=0) * (3 * 0.9 ** np.arange(len(gaps)) @ gaps))

    offset = min(range(len(exemplar) - windows.tail), key=match)
    changes = np.abs(np.diff(np.abs(tail - exemplar[offset : offset + len(tail)]), axis=0))
    divergences = [
        max(np.arctan2(changes[u], changes[t]).sum() for u in range(t, t + windows.parting + 1))
        for t in range(windows.tail - windows.parting)
    ]
    return offset, match(offset), np.argmax(divergences), max(divergences)


@pytest.mark.parametrize(("offset", "step"), [(0, 55), (137, 70), (299, 89)])
def test_finds_a_known_parting(offset, step):
    parting = find_parting(tail_parting_at(offset, step), EXEMPLAR, NO_PERIODS, WINDOWS)
    assert (parting.offset, parting.step) == (offset, step)
    assert parting.match < 1e-9
    assert parting.divergence == pytest.approx(2 * pi)


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_the_equations_on_random_walks(seed):
    walks = np.random.default_rng(seed).normal(size=(301, 4)).cumsum(axis=0) / 20
    tail, exemplar = walks[:101], walks[101:]
    assert find_parting(tail, exemplar, NO_PERIODS, WINDOWS) == pytest.approx(
        by_the_equations(tail, exemplar, WINDOWS)
    )


def test_a_tie_goes_to_the_earliest_step():
    assert find_parting(EXEMPLAR[20:121], EXEMPLAR, NO_PERIODS, WINDOWS) == (20, 0, 0, 0)


def test_a_periodic_dimension_is_compared_the_short_way_round():
    def wrap(angles):
        return (angles + 3 + pi) % (2 * pi) - pi

    parting = find_parting(wrap(tail_parting_at(137, 70)), wrap(EXEMPLAR), np.full(4, 2 * pi), WINDOWS)
    assert (parting.offset, parting.step) == (137, 70)


def test_box_centre_is_the_middle_of_the_last_steps_span():
    tail = np.zeros((101, 2))
    tail[[59, 60, 65, 70, 71], 0] = 99, -1, 5, 2, 99
    tail[:66, 1], tail[66:, 1] = 3.0, -3.1
    centre = box_centre(tail, 70, WINDOWS, np.array([0, 2 * pi]))
    np.testing.assert_allclose(centre, [2, (3.0 - 2 * pi - 3.1) / 2])
    assert box_centre(np.arange(101.0)[:, None], 4, WINDOWS, np.zeros(1)) == 2  # Cut at the tail's start.


def verdicts_on(tails, exemplars=(EXEMPLAR,), **boxes):
    settings = Settings(
        preset="thesis",
        grid={"positions": 2, "velocities": 1},
        learner={"agents": len(exemplars)},
        boxes=boxes,
    )
    memory = ActorCritic(settings).memory
    for paths, first_episode, contents in ((memory.exemplars, 900, exemplars), (memory.tails, 1, tails)):
        for slot, states in enumerate(contents):
            paths.states[slot, : len(states), :4] = states
            paths.lengths[slot], paths.episodes[slot] = len(states), first_episode + slot
    return examine(memory, settings, np.zeros(8))


def test_each_sample_gets_the_verdict_that_fits():
    drifting = EXEMPLAR[:101] + 1e-4 * STEPS[:101]
    tails = [EXEMPLAR[:0], EXEMPLAR[:100], EXEMPLAR[:101, ::-1], drifting, tail_parting_at(5, 60)]
    candidates, verdicts = verdicts_on(tails)
    assert verdicts == Counter(not_failed=1, too_short=1, no_match=1, no_divergence=1, passed=1)
    assert [each.passed for each in candidates] == [True, False, False]


def test_short_episodes_are_examined_with_shrunken_windows():
    tail, exemplar = tail_parting_at(0, 30, length=51), EXEMPLAR[:70]
    assert verdicts_on([tail], [exemplar])[1] == {"too_short": 1}
    (candidate,), _ = verdicts_on([tail], [exemplar], short_episodes=True)
    assert (candidate.passed, candidate.parting.step, candidate.windows) == (True, 30, (50, 25, 5))


def test_a_sample_meets_every_agents_exemplar():
    (candidate,), _ = verdicts_on([tail_parting_at(5, 60)], [EXEMPLAR[:, ::-1], EXEMPLAR])
    assert (candidate.agent, candidate.passed) == (1, True)
