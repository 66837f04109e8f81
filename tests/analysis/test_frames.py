import copy
import math
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from critsweep import analysis
from critsweep.analysis.curves import aligned_curves
from critsweep.envs.errors import BadInputError


def altered(results, runs):
    """The same results with other rows for `runs`."""
    other = analysis.load(results.folder.path)
    other.runs = runs
    return other


def test_search_and_holdout_are_never_pooled(ladder):
    rows = analysis.summary(ladder).query("units == 1000 and handicap == 0").groupby("role").first()
    assert rows["score"].to_dict() == {"holdout": 30, "search": 32}
    assert rows["seeds"].to_dict() == {"holdout": 10, "search": 5}


def test_the_front_is_the_sweeps_own_with_holdout_figures(ladder):
    front = analysis.front(ladder)
    assert front[["units", "score"]].to_numpy().tolist() == [[10, 10], [100, 20], [1000, 30]]
    assert set(front["role"]) == {"holdout"}
    assert set(front["trial"]) == set(ladder.trials.query("on_front")["trial"])
    assert list(analysis.front(ladder, "visited_units", role="search")["visited_units"]) == [5, 50, 500]


def test_half_done_holdout_is_not_reported(ladder):
    last = ladder.runs.query("role == 'holdout' and units == 100").index[-1]
    assert altered(ladder, ladder.runs.drop(last)).role == "search"


def test_troubled_trials_stay_off_the_front(troubled):
    front = analysis.front(troubled)
    assert list(front["trouble"]) == ["none", "none"]
    assert set(front["trial"]) == set(troubled.trials.query("on_front")["trial"])


def test_reliability_counts_each_way_to_lose_a_run(troubled, hostile):
    rows = analysis.reliability(troubled, take_off=19).merge(troubled.trials[["trial", "size", "trouble"]])
    rows = rows.set_index(["size", "trouble"])[["failed", "diverged", "no_take_off", "share"]]
    assert list(rows.loc[100, "none"]) == [0, 0, 2, 0.4]
    assert list(rows.loc[100, "crash once"]) == [1, 0, 1, 0.4]
    assert list(rows.loc[1000, "diverge once"]) == [0, 1, 0, 0.2]
    ((_, error, runs, _),) = analysis.failures(troubled).to_numpy()
    assert hostile in error
    assert runs == 2


def test_hypervolume_has_its_known_final_value(ladder):
    rows = analysis.hypervolume(ladder, most_units=10_000)
    assert rows["hypervolume"].is_monotonic_increasing
    assert rows["hypervolume"].iloc[-1] == pytest.approx((12 + 10) + (22 + 10) + (32 + 10))


@pytest.mark.parametrize(
    ("target", "units"),
    [({}, 1000), ({"share": 1}, 1000), ({"share": 0.5}, 100), ({"score": 10}, 10), ({"score": 31}, math.inf)],
)
def test_fewest_units(ladder, target, units):
    row = analysis.fewest_units(ladder, **target).iloc[0]
    assert (row["units"], row["share"]) == (units, units / 100_000)


def test_the_interval_of_fewest_units_keeps_seeds_paired(ladder):
    # 1,000 units equal the baseline on every seed, however lucky. A fixed score has no such pairing.
    paired, fixed = (analysis.fewest_units(ladder, **each).iloc[0] for each in ({"share": 1}, {"score": 20}))
    assert list(paired[["low", "high", "share_low", "share_high"]]) == [1000, 1000, 0.01, 0.01]
    assert list(fixed[["low", "high"]]) == [100, 1000]
    assert analysis.fewest_units(ladder, score=30).iloc[0]["high"] == math.inf


def test_a_share_of_a_negative_score_is_easier_than_the_score(ladder):
    lowered = altered(ladder, ladder.runs.assign(score=ladder.runs["score"] - 130))
    row = analysis.fewest_units(lowered, share=0.85).iloc[0]
    assert (row["target"], row["units"]) == (pytest.approx(-115), 100)


def test_three_seeds_give_no_interval(ladder):
    row = analysis.fewest_units(altered(ladder, ladder.runs.query("seed < 3"))).iloc[0]
    assert (row["units"], row["too_few"], math.isnan(row["low"])) == (1000, True, True)


@pytest.mark.parametrize(
    "target", [{"score": 1, "share": 1}, {"share": 0}, {"score": math.nan}, {"share": 95}]
)
def test_senseless_targets_are_refused(ladder, target):
    with pytest.raises(BadInputError):
        analysis.fewest_units(ladder, **target)


def test_pairing_cancels_the_seeds_luck(ladder):
    found = analysis.paired_difference(analysis.front_groups(ladder)[1], ladder.baseline())
    assert list(found[["difference", "low", "high", "wins", "pairs"]]) == [-10, -10, -10, 0, 10]
    assert found["relative_low"] < found["relative"] == pytest.approx(-1 / 3)


def test_a_paired_interval_is_near_the_paired_t_tests(ladder):
    noise = np.random.default_rng(0).normal(size=len(ladder.runs))
    noisy = altered(
        ladder, ladder.runs.assign(score=ladder.runs["score"] + noise).sample(frac=1, random_state=0)
    )
    ours, theirs = analysis.front_groups(noisy)[0], noisy.baseline()
    by_seed = (each.runs.sort_values("seed")["score"] for each in (ours, theirs))
    low, high = stats.ttest_rel(*by_seed).confidence_interval()
    found = analysis.paired_difference(ours, theirs)
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=0.12 * (high - low))


def test_different_seeds_are_not_paired(ladder):
    with pytest.raises(BadInputError, match="no seed in common"):
        analysis.paired_difference(ladder.trial(0, "search"), ladder.baseline())


def test_methods_at_equal_budgets(ladder, tmp_path):
    rival = analysis.load(shutil.copytree(ladder.folder.path, tmp_path / "rival"))
    rival.runs = rival.runs.assign(score=rival.runs["score"] - 2)
    rows = analysis.compare_at([ladder, rival], [5, 500, 1e6]).query("sweep == 'rival'")
    assert rows[["budget", "units", "difference"]].to_numpy().tolist() == [[500, 100, -2], [1e6, 1000, -2]]


def test_sweeps_of_different_tasks_are_not_compared(ladder, troubled):
    other = copy.copy(troubled)
    other.manifest = troubled.manifest.model_copy(update={"score_label": "time (s)"})
    with pytest.raises(BadInputError, match=r"troubled scores time \(s\)"):
        analysis.front([ladder, other])


def test_importance_finds_the_setting_that_matters(ladder):
    rows = analysis.importance(ladder).set_index("setting")
    trials = ladder.trials
    f_value = stats.f_oneway(*(scores for _, scores in trials.groupby("size")["score"])).statistic
    assert rows.loc["size", "explained"] == pytest.approx((f_value - 1) / (f_value + (16 - 4) / (4 - 1)))
    assert list(rows.index[rows["explained"] > rows["chance"]]) == ["size"]


@pytest.mark.parametrize("window", [1, 64, 5000])
def test_curves_equal_plain_pandas_however_runs_interleave(ladder, tmp_path, window):
    folder = analysis.load(shutil.copytree(ladder.folder.path, tmp_path / "mixed")).folder
    run_ids = sorted(ladder.runs["run_id"])[:4]
    episodes = ladder.table("episodes", sorted(ladder.runs["run_id"])[:6])
    mixed = episodes.iloc[np.argsort(episodes["episode"] // 150, kind="stable")]
    for number, start in enumerate(range(0, len(mixed), 1000)):
        mixed[start : start + 1000].to_parquet(
            folder.part_file("episodes", number), index=False, row_group_size=400
        )

    chosen = episodes[episodes["run_id"].isin(run_ids)]
    chosen = chosen.assign(
        score=chosen["score"].mask(chosen["restarted"]), steps=chosen.groupby("run_id")["steps"].cumsum()
    )
    windows = chosen.groupby(["run_id", (chosen["episode"] - 1) // window])
    expected = windows.agg({"episode": "max", "steps": "max", "score": "mean", "units": "last"})
    expected = expected.assign(spread=windows["score"].std(ddof=0), best=windows["score"].max())
    curves = analysis.load(folder.path).curves(run_ids, window)
    pd.testing.assert_frame_equal(curves[expected.columns], expected.reset_index(drop=True))
    spent = ladder.runs.set_index("run_id").loc[run_ids, "cpu_seconds"]
    assert (curves.groupby("run_id")["cpu_seconds"].last() <= spent).all()
    assert (curves.groupby("run_id")["cpu_seconds"].diff().dropna() >= 0).all()


def test_cpu_time_follows_the_clocks_readings(ladder):
    run_id = ladder.runs["run_id"].iloc[0]
    readings = ladder.table("episodes", [run_id]).set_index("episode")["cpu_seconds"].dropna()
    curve = ladder.curves([run_id], window=1).set_index("episode")["cpu_seconds"]
    assert len(readings) > 2
    assert list(curve[readings.index]) == pytest.approx(list(readings))


def test_a_diverged_run_goes_on_at_the_worst_score(troubled):
    (trial,) = troubled.trials.query("size == 1000 and trouble == 'diverge once'")["trial"]
    group = troubled.trial(trial)
    assert analysis.mean_curve(group)["score"].iloc[-1] == pytest.approx((-10 + 28 + 29 + 30 + 31) / 5)
    assert aligned_curves(group, "steps").index[-1] == group.runs.query("status == 'complete'")["steps"].min()


def test_a_damaged_part_is_named(troubled, tmp_path):
    results = analysis.load(shutil.copytree(troubled.folder.path, tmp_path / "damaged"))
    results.folder.part_file("episodes", 0).write_bytes(b"PAR1")
    with pytest.raises(BadInputError, match="part-000000"):
        results.curves()


def test_critical_states_are_ranked_without_the_samples_that_did_not_pass(cartpole):
    group, samples = analysis.detecting(cartpole), cartpole.table("critical_states")
    states = analysis.states_of(cartpole, "critical_states", analysis.best_finder(group))
    assert list(states["angle (rad)"]) == [state[2] for state in samples["state"]]
    assert 0 < samples["passed"].sum() < len(samples)
    expected = samples.query("passed")[["visit_density_rank", "td_error_rank"]].median()
    assert list(analysis.distinctness(group)["rank"]) == list(expected)
