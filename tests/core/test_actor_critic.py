import io

import gymnasium
import numpy as np
import pytest
from pydantic import ValidationError

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.rows import joined
from critsweep.core.settings import Settings


def busy_settings(placement):
    return Settings(
        grid={"positions": 3, "velocities": 2},
        learner={"restarts": 0.3, "critical_restarts": 0.5, "agents": 2},
        boxes={
            "placement": placement,
            "every": 50,
            "samples": 30,
            "max": 3,
            "mu_match": 0.5,
            "mu_critical": 5,
        },
    )


def reloaded(experiment):
    file = io.BytesIO()
    np.savez(file, **experiment.save())
    file.seek(0)
    fresh = ActorCritic(experiment.settings)
    fresh.restore(dict(np.load(file)))
    return fresh


@pytest.mark.parametrize("placement", ["critical", "random", "visited", "td_error", "incremental"])
def test_rows_do_not_depend_on_batches_saves_or_summaries(placement):
    whole = ActorCritic(busy_settings(placement))
    expected = whole.advance(300)
    assert len(expected["boxes"]["box"]) > 1

    broken, parts = ActorCritic(busy_settings(placement)), []
    for episodes in (1, 49, 37, 14, 99, 100):
        parts.append(broken.advance(episodes))
        broken.summary()
        broken = reloaded(broken)
    np.testing.assert_equal(
        {name: joined(part.get(name, {}) for part in parts) for name in expected}, expected
    )
    np.testing.assert_equal(broken.final_tables(), whole.final_tables())
    assert broken.summary() == whole.summary()


def test_no_round_follows_the_last_episode():
    assert ActorCritic(busy_settings("critical")).advance(150)["rounds"]["episode"].tolist() == [50, 100]


def test_no_samples_are_kept_once_the_rounds_have_ended():
    boxes = {"every": 50, "max": 1, "settle": 0, "mu_match": 9, "mu_critical": 0}
    experiment = ActorCritic(Settings(boxes=boxes))
    assert experiment.advance(200)["rounds"]["episode"].tolist() == [50]
    assert not experiment.memory.tails.lengths.any()


def test_a_baseline_without_boxes_may_exceed_their_unit_budget():
    assert Settings(boxes={"placement": "none", "max_units": 10}).grid_units() == 50_625


def test_a_round_says_why_it_found_nothing():
    def outcome(**boxes):
        settings = Settings(
            preset="thesis", grid={"positions": 3, "velocities": 2}, boxes={"every": 20} | boxes
        )
        return ActorCritic(settings).advance(21)["rounds"]["outcome"].item()

    assert outcome(ld=9) == "too short"
    assert outcome(short_episodes=True, mu_match=1e-30, samples=1) == "no match"
    assert outcome(short_episodes=True, mu_match=99, mu_critical=6.2831) == "no divergence"


def test_restarted_episodes_are_counted_but_not_scored():
    experiment = ActorCritic(Settings(learner={"restarts": 0.5}))
    rows = experiment.advance(200)["episodes"]
    assert rows["restarted"].sum() == 100
    assert experiment.summary()["score"] == pytest.approx(rows["score"][~rows["restarted"]][-5:].mean())


def test_a_diverged_run_stops_with_the_worst_score():
    experiment = ActorCritic(Settings(learner={"alpha": 1e4}))
    rows = experiment.advance(500)["episodes"]
    assert (experiment.status, rows["ending"][-1]) == ("diverged", "diverged")
    assert not np.isfinite(rows["td_error"][-1])
    assert experiment.summary()["score"] == experiment.task.worst_score
    assert reloaded(experiment).advance(5) == {}


@pytest.mark.parametrize("preset", ["thesis", "tuned"])
def test_the_cartpole_learns_and_its_policy_works_in_gymnasium(preset):
    experiment = ActorCritic(Settings(env="cartpole", preset=preset))
    assert experiment.summary()["eval_score"] == 0
    experiment.advance(2500)
    assert experiment.summary()["score"] > 15

    env, over = gymnasium.make("critsweep/CartPole-v0"), False
    observation, _ = env.reset()
    while not over:
        observation, _, failed, timed_out, info = env.step(experiment.act(observation))
        over = failed or timed_out
    assert info["score"] == pytest.approx(experiment.demonstrate()[1], abs=0.1)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"boxes": {"placement": "critical", "mu_critical": 6.3}}, "no divergence exceeds 6.2832"),
        ({"boxes": {"placement": "critical", "lm": 1.5}}, "must fit in boxes.ld"),
        ({"grid": {"counts": {"elbow": 3}}}, "grid.counts.elbow: the dimensions are shin_a, knee_a"),
        ({"grid": {"ranges": {"hip": [1, -1]}}}, "grid.ranges.hip is"),
        ({"learner": {"kappa": 0.01}}, "must exceed the task's step"),
        ({"learner": {"restarts": 1}}, "no episode is scored"),
        ({"boxes": {"max_units": 10}}, "the grid alone has"),
    ],
)
def test_impossible_settings_are_refused(given, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Settings(**given)
