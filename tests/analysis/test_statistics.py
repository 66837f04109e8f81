import math

import numpy as np
import pytest
from optuna._hypervolume import compute_hypervolume
from scipy import stats

from critsweep.analysis.pareto import dominated_area, non_dominated
from critsweep.analysis.statistics import estimate, proportion, resample_weights, resamples

REFERENCES = {
    "mean": np.mean,
    "median": np.median,
    "iqm": lambda values, axis=0: stats.trim_mean(values, 0.25, axis=axis),
}


@pytest.mark.parametrize("statistic", REFERENCES)
@pytest.mark.parametrize("count", [10, 31])
def test_estimates_agree_with_scipy(statistic, count):
    values = np.random.default_rng(count).gamma(2, size=count)
    level = 1 - 2 * stats.norm.cdf(math.sqrt(count / (count - 1)) * stats.t.ppf(0.025, count - 1))
    expected = stats.bootstrap(
        (values,),
        REFERENCES[statistic],
        confidence_level=level,
        method="percentile",
        n_resamples=50_000,
        rng=1,
    ).confidence_interval
    found = estimate(values, statistic)
    assert found.value == pytest.approx(REFERENCES[statistic](values))
    assert (found.low, found.high) == pytest.approx(expected, abs=0.05 * (expected.high - expected.low))


def test_on_normal_data_the_interval_is_as_wide_as_students():
    values = stats.norm.ppf((np.arange(10) + 0.5) / 10)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    found = estimate(values)
    assert found.high - found.low == pytest.approx(high - low, rel=0.05)


def test_the_interval_covers_the_true_mean_of_ten_runs_as_often_as_it_says():
    found = [estimate(values) for values in np.random.default_rng(0).normal(size=(1000, 10))]
    assert 0.93 < np.mean([each.low < 0 < each.high for each in found]) < 0.97


def test_known_answers():
    assert estimate([-100, 1, 2, 3, 4, 5, 6, 1000], "iqm").value == 3.5
    assert estimate([7] * 5) == (7, 7, 7, 5)
    assert estimate([1, 2, np.nan, 3, 9, 5]) == estimate([9, 5, 3, 2, 1])


@pytest.mark.parametrize("count", range(5))
def test_too_few_seeds_are_called_too_few(count):
    found = estimate(range(count))
    assert found.too_few
    assert np.isnan([found.low, found.high]).all()


@pytest.mark.parametrize(("count", "runs"), [(0, 10), (3, 10), (10, 10), (27, 30), (1, 1)])
def test_proportions_agree_with_scipy(count, runs):
    found = proportion(count, runs)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(count, runs).proportion_ci())


def test_weights_are_the_same_resamples():
    values = np.arange(7.0) ** 2
    assert resample_weights(7) @ values == pytest.approx(values[resamples(7)].sum(axis=1))


@pytest.mark.parametrize("seed", range(10))
def test_the_front_is_what_nothing_beats_and_its_area_is_optunas(seed):
    gains, costs = np.random.default_rng(seed).integers(1, 12, (2, 25)).astype(float)
    points = set(zip(gains, costs, strict=True))
    unbeaten = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)}
    front = non_dominated(gains, costs)
    assert list(zip(gains[front], costs[front], strict=True)) == sorted(unbeaten)
    assert dominated_area(gains, costs, 0, 12) == compute_hypervolume(
        np.c_[-gains, costs], np.array([0, 12.0])
    )


def test_points_beyond_the_corner_add_no_area():
    assert dominated_area(np.array([-5.0, 2, 9]), np.array([0.0, 1, 7]), 0, 4) == 6
