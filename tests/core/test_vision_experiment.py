import gymnasium
import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from critsweep.core.kinds import experiment_for
from critsweep.core.vision.experiment import DirectVision
from critsweep.core.vision.settings import VisionSettings

SHORT = {"fil": {"j2_episodes": 100, "j3_episodes": 60}}


def build(env="vision-search", **settings):
    return DirectVision(VisionSettings(env=env, **settings))


def finished(env, seeds, **settings):
    """Each figure of the summary, by seed."""
    runs = [build(env, seed=seed, **settings) for seed in seeds]
    for run in runs:
        run.advance(20_000)
        assert run.status == "complete"
    summaries = [run.summary() for run in runs]
    return {name: np.array([summary[name] for summary in summaries]) for name in summaries[0]}


def test_splitting_saving_and_summaries_change_nothing():
    whole = build(**SHORT)
    expected = whole.advance(20_000)["episodes"]
    parts, run = [], build(**SHORT)
    while run.status == "running":
        parts.append(run.advance(37)["episodes"])
        run.summary()
        saved, run = run.save(), build(**SHORT)
        run.restore(saved)
    for name, column in expected.items():
        np.testing.assert_array_equal(np.concatenate([part[name] for part in parts]), column)
    summary = run.summary()
    assert summary == whole.summary()
    assert len(expected["score"]) == summary["episodes_to_completion"] + 160
    assert expected["units"][-1] == summary["units"]


def test_the_defaults_learn_and_thin_the_network():
    assert experiment_for("vision-search") is DirectVision
    figures = finished("vision-search", range(3))
    assert figures["completed"].all()
    assert figures["score"].mean() > 0.97
    assert np.median(figures["pruned"]) > 0.95


def test_acting_through_gymnasium_retraces_the_stored_paths():
    run = build("vision-search-reach", **SHORT)
    run.advance(300)
    paths, env = pd.DataFrame(run.final_tables()["paths"]), gymnasium.make("critsweep/VisionSearchReach-v0")
    for _, path in paths[~paths["obstacle"]].groupby("attempt"):
        poses = path[["x", "y", "heading"]].to_numpy()
        pixels, _ = env.reset(options={"pose": poses[0]})
        run.begin_episode()
        for _ in poses[1:]:
            pixels, *_, info = env.step(run.act(pixels))
        np.testing.assert_allclose(env.unwrapped.state[:3], poses[-1], atol=1e-3)
        assert info["is_success"] == (path["ending"].iloc[0] == "succeeded")


@pytest.mark.parametrize("recurrent", [True, False])
def test_the_weights_table_lists_the_survivors(recurrent):
    run = build(network={"recurrent": recurrent})
    weights = pd.DataFrame(run.final_tables()["weights"])
    assert len(weights) == run.summary()["units"]
    sizes = {"pixel": 64, "output": 3} | ({"wheel": 8, "context": 30} if recurrent else {})
    assert (weights.groupby("layer")["index"].max() + 1).to_dict() == sizes
    last = weights.iloc[-1]
    assert last["weight"] == run.network.to_output[last["index"], last["hidden"]]


def test_backpropagation_stops_at_the_first_pass():
    run = build(learner={"rule": "backprop"}, network={"recurrent": False})
    episodes = len(run.advance(5000)["episodes"]["score"])
    assert episodes == run.summary()["episodes_to_completion"] < 5000
    assert run.summary()["pruned"] < 0.15


def test_forgetting_that_erases_the_network_is_undone():
    figures = finished("vision-search", [0], fil=SHORT["fil"] | {"j2_epsilon": 0.5, "j3_epsilon": 0.0})
    assert figures["score"][0] > 0.9


def test_an_unfinished_run_does_not_look_quick():
    run = build("vision-line", learner={"give_up": 40})
    run.advance(10)
    assert run.summary()["episodes_to_completion"] == 40
    assert len(run.advance(1000)["episodes"]["score"]) == 30
    assert (run.status, run.summary()["completed"]) == ("complete", 0)


def test_defaults_follow_the_rule_and_the_task():
    assert VisionSettings(learner={"rule": "backprop"}).learner.rate == 0.8
    assert VisionSettings(learner={"rule": "backprop", "rate": 0.3}).learner.rate == 0.3
    assert VisionSettings(env="vision-line").learner.noise < VisionSettings().learner.noise
    assert VisionSettings(fil={"j2_episodes": 50_001}).episodes == 5000 + 50_020 + 1000
    assert VisionSettings(episodes=7).episodes == 7
    assert "fil.beta" in VisionSettings(learner={"rule": "backprop"}).unused()
    with pytest.raises(ValidationError, match="learner"):
        VisionSettings(learner=3)


@pytest.mark.slow
@pytest.mark.parametrize("env", ["vision-search", "vision-reach", "vision-search-reach"])
def test_twenty_seeds_reach_the_targets(env):
    figures = finished(env, range(500, 520))
    assert figures["completed"].sum() >= 18
    assert figures["pruned"].mean() >= 0.95
    assert figures["score"].mean() >= 0.99


@pytest.mark.slow
def test_only_a_recurrent_network_solves_the_fork():
    assert finished("vision-line", range(10))["completed"].sum() >= 7
    assert not finished("vision-line", range(10), network={"recurrent": False})["completed"].any()
