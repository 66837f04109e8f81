import itertools

import numpy as np
import pytest
from optuna.study._multi_objective import _is_pareto_front
from sweep_support import TOY, ShuffledPool, sweep
from toy import WORST

from critsweep.envs.errors import EveryRunFailedError
from critsweep.sweep.stopping import Standing, should_stop

LEAN = ("sweep.seeds=1", "sweep.holdout_seeds=0")
BARE = {"experiment": TOY}


def test_tpe_gathers_near_the_best_setting(tmp_path):
    def late_distance(sampler):
        trials = sweep(tmp_path / sampler, *LEAN, "sweep.trials=50", f"sweep.sampler={sampler}")["trials"]
        return (trials.x[25:] - 0.3).abs().median()

    assert late_distance("tpe") < 0.6 * late_distance("random")


def test_the_front_is_optunas_and_gets_the_holdout_seeds(tmp_path):
    found = sweep(tmp_path, "sweep.baseline={size: 40}")
    trials, runs = found["trials"], found["runs"]
    expected = _is_pareto_front(np.c_[-trials.score, trials.units], assume_unique_lexsorted=False)
    assert trials.on_front.tolist() == expected.tolist()
    seeds = runs.groupby(["role", "trial"]).seed.agg(tuple)
    assert set(seeds["search"]) == {(0, 1)}
    assert seeds["holdout"].to_dict() == dict.fromkeys(trials.trial[expected], (1_000_000, 1_000_001))
    assert runs[runs.baseline][["role", "size"]].to_numpy().tolist() == [["holdout", 40]] * 2


def test_on_pure_noise_the_holdout_shows_no_gain(tmp_path):
    noise = ("signal=0", "noise=1", "episodes=1", "size=4", "sweep.objectives.score=max")
    runs = sweep(tmp_path, *noise, "sweep.seeds=1", "sweep.trials=60", "sweep.holdout_seeds=100")["runs"]
    assert runs.query("role == 'search'").score.max() > 1.5
    assert abs(runs.query("role == 'holdout'").score.mean()) < 0.3  # Three standard errors.


def test_a_baseline_that_is_also_a_trial_is_trained_once(tmp_path):
    runs = sweep(tmp_path, "sweep.space.size=[2, 3]", "sweep.baseline.size=3", base=BARE)["runs"]
    assert runs.run_id.is_unique
    assert runs.baseline.equals(runs.trial == runs.trial[runs["size"] == 3].iloc[0])
    assert len(runs) == 2 * (3 + 10)


def test_any_figure_can_be_an_objective(tmp_path):
    trials = sweep(tmp_path, *LEAN, "sweep.objectives={distance: min}", "sweep.trials=30")["trials"]
    assert trials.query("on_front").x.tolist() == [pytest.approx(0.9, abs=0.03)]


@pytest.mark.parametrize("sampler", ["tpe", "random", "grid"])
def test_no_setting_is_tried_twice_and_an_exhausted_space_ends_the_sweep(tmp_path, sampler):
    space = {"shape": ["flat", "curved"], "curve": {"low": 0.1, "high": 0.3, "step": 0.1}}
    space |= {"size": {"low": 2, "high": 4}, "most_size": [3, 9]}
    trials = sweep(tmp_path, *LEAN, {"sweep": {"space": space, "sampler": sampler}}, base=BARE)["trials"]
    found = zip(
        trials["size"], trials.most_size, trials.curve.where(trials["shape"] == "curved", 0), strict=True
    )
    allowed = [
        each for each in itertools.product([2, 3, 4], [3, 9], [0, 0.1, 0.2, 0.3]) if each[0] <= each[1]
    ]
    assert sorted(found) == allowed


def test_named_settings_are_tried_first(tmp_path):
    trials = sweep(tmp_path, *LEAN, "sweep.first=[{x: 0.25, size: 99}, {}]")["trials"]
    assert trials[["x", "size"]][:2].to_numpy().tolist() == [[0.25, 99], [0.3, 4]]


def test_wall_time_ends_the_search_for_good_and_more_extends_it(tmp_path):
    def trial_count(seconds):
        found = sweep(tmp_path, "sweep.trials=null", f"sweep.hours={seconds / 3600}")
        assert "holdout" in set(found["runs"].role)
        assert set(found["trials"].status) == {"complete"}
        return len(found["trials"])

    assert 4 <= trial_count(0.5) == trial_count(0.5) <= 7 < trial_count(5)


def test_diverged_runs_count_as_worst_and_steer_the_sampler_away(tmp_path):
    found = sweep(tmp_path, *LEAN, "sweep.trials=60", "fault.kind=diverge")
    trials, diverged = found["trials"], found["runs"].query("x > 0.5")
    assert diverged[["status", "score", "episodes_done"]].drop_duplicates().to_numpy().tolist() == [
        ["diverged", WORST, 7]
    ]
    assert not trials.query("status == 'diverged'").on_front.any()
    assert (trials.x[30:] > 0.5).mean() < 0.2


def test_a_crash_is_retried_then_recorded_and_can_be_tried_again(tmp_path):
    faulty = (*LEAN, "sweep.trials=8", "fault.kind=raise", {"fault.unless_file": tmp_path / "mended"})
    found = sweep(tmp_path / "out", *faulty, pool=(pool := ShuffledPool()))
    failed = found["runs"].query("status == 'failed'")
    assert 0 < len(failed) == (found["runs"].x > 0.5).sum() < 8
    assert failed.error.str.match(r"RuntimeError: the toy broke \(toy.py, line \d+\)").all()
    assert set(failed.episodes_done) == {6}
    assert len(pool.assignments) == 8 + 2 * len(failed)
    (tmp_path / "mended").touch()
    assert "failed" in set(sweep(tmp_path / "out", *faulty)["runs"].status)
    mended = sweep(tmp_path / "out", *faulty, retry_failed=True)
    assert set(mended["runs"].status) == set(mended["trials"].status) == {"complete"}
    assert len(mended["episodes"]) == 8 * 16


def test_a_run_that_is_always_killed_fails_in_the_end(tmp_path):
    with pytest.raises(EveryRunFailedError, match="gone"):
        sweep(tmp_path, "sweep.trials=2", pool=ShuffledPool(loss_rate=1, cause="killed"))


def test_a_trial_that_can_never_fit_is_recorded_and_not_built(tmp_path):
    found = sweep(tmp_path, *LEAN, "sweep.space.size=[2, 1e12]", base=BARE, pool=(pool := ShuffledPool()))
    assert dict(found["trials"][["size", "status"]].to_numpy()) == {2: "complete", 10**12: "too_large"}
    assert "needs 8,000.3 GB" in found["runs"].error.dropna().item()
    assert [each.settings["size"] for each in pool.assignments] == [2]


def test_early_stopping_saves_episodes_and_keeps_the_front(tmp_path):
    common = ("sweep.trials=40", "sweep.sampler=random", "sweep.holdout_seeds=0", "noise=0")
    plain, stopping = (
        sweep(tmp_path / "a", *common),
        sweep(tmp_path / "b", *common, "sweep.early_stopping=true"),
    )
    assert len(stopping["episodes"]) < 0.75 * len(plain["episodes"])
    assert stopping["trials"].on_front.equals(plain["trials"].on_front)
    assert not stopping["trials"].query("status == 'stopped'").on_front.any()


def test_a_small_trial_is_not_stopped_for_trailing_large_ones():
    large = [Standing(score, 1000) for score in range(5, 10)]
    assert should_stop(Standing(1, 1000), large)
    assert not should_stop(Standing(1, 100), large)
    assert not should_stop(Standing(1, 999), large)


def test_runs_that_end_by_themselves_are_complete(tmp_path):
    runs = sweep(tmp_path, "fault.kind=finish", "sweep.early_stopping=true")["runs"]
    assert set(runs.query("x > 0.5 and status == 'complete'").episodes_done) <= {7}
    assert runs.query("x > 0.5").episodes_done.max() == 7
