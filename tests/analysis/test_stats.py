"""The statistics against scipy, hand calculations and simulations."""

import itertools

import numpy as np
import pytest
import scipy.stats
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import tdsweep
from tdsweep.analysis import sequential, stats
from tdsweep.analysis.importance import HIGHER, NOISE, variance_shares

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
skewed = np.random.default_rng(1).exponential(size=(2, 25))


def coverage(samples: np.ndarray, truth: float) -> float:
    return np.mean([one.low <= truth <= one.high for one in stats.mean_intervals(samples)])


def test_mean_interval_matches_scipy():
    expected = scipy.stats.ttest_1samp(skewed[0], 0).confidence_interval()
    assert stats.mean_intervals(skewed)[0] == pytest.approx((skewed[0].mean(), *expected))


def test_one_run_has_no_interval_and_an_infinite_run_no_mean():
    assert str(stats.mean_intervals(np.array([[3.0]]))[0]) == "3"
    assert np.isnan(stats.mean_intervals(np.array([[1, np.inf]]))[0]).all()


def test_estimates_print_to_the_precision_of_their_interval():
    assert str(stats.Estimate(-36.83742, -37.44667, -36.22817)) == "-36.84 [-37.45, -36.23]"
    assert str(stats.Estimate(-1030.2, -1160.7, -899.7)) == "-1030 [-1161, -900]"


@pytest.mark.parametrize("runs", [30, 100])
def test_intervals_cover_a_normal_mean(runs):
    samples = np.random.default_rng(0).normal(5, 2, size=(4000, runs))
    assert 0.93 <= coverage(samples, 5) <= 0.97


def test_intervals_cover_the_cliffs_mean_return(tmp_path):
    sweep = tdsweep.run(
        "algo=sarsa,qlearning", "seeds=20000", "n_jobs=1", "confirm=false", f"out={tmp_path}"
    )
    # Samples drawn from these runs have the mean of these runs as their exact truth. SARSA's skew
    # leaves it 93.6% at 30 runs, so the simulation must be large to resolve the bound.
    for setting, runs in itertools.product(sweep.settings, (30, 100)):
        population = setting.values["mean_return"]
        samples = np.random.default_rng(0).choice(population, size=(40_000, runs))
        assert 0.93 <= coverage(samples, population.mean()) <= 0.97


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (stats.paired_test, scipy.stats.ttest_rel),
        (stats.welch_test, lambda a, b: scipy.stats.ttest_ind(a, b, equal_var=False)),
    ],
)
def test_t_tests_match_scipy(ours, theirs):
    a, b = skewed[0], 3 * skewed[1] + skewed[0] - 2
    (gap, p), expected = ours(a, b), theirs(a, b)
    assert (gap.low, gap.high, p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_holm_by_hand():
    # Sorted: 0.01 × 4, 0.03 × 3, 0.04 × 2 (raised to the one before it), 0.6 × 1.
    assert stats.holm([0.04, 0.01, 0.6, 0.03]) == pytest.approx([0.09, 0.04, 0.6, 0.09])


def test_tolerance_band_needs_46_runs():
    assert stats.tolerance_band(np.arange(45.0)[:, None]) is None
    assert stats.tolerance_band(np.arange(46.0)[:, None]).ravel().tolist() == [0, 45]


def test_tolerance_band_holds_nine_tenths_and_is_not_needlessly_wide():
    # For uniform runs the share inside the band is its width.
    low, high = stats.tolerance_band(np.random.default_rng(0).random((200, 4000)))
    assert 0.95 <= np.mean(high - low >= 0.9) <= 0.99


def test_chance_of_beating_matches_mann_whitney_and_leaves_out_shared_streams():
    a, b = np.round(skewed, 1)
    u = scipy.stats.mannwhitneyu(a, b).statistic
    assert stats.chance_of_beating(a, b, np.empty(0)) == pytest.approx(u / 25**2)
    # Of the pairs of different index, 11 beats 0 and 1 loses to 10.
    a, b = np.array([1.0, 11.0]), np.array([0.0, 10.0])
    assert stats.chance_of_beating(a, b, a - b) == 0.5


def test_ranking_ignores_shared_luck():
    luck = np.random.default_rng(0).normal(size=3000)
    shares = stats.rank_shares(np.array([luck + 0.5, luck]))  # paired, the first would always win
    assert shares[0, 0] == pytest.approx(scipy.stats.norm.cdf(0.5 / np.sqrt(2)), abs=0.02)


@quick
@given(st.integers(2, 5), st.integers(5, 40), st.integers(0, 1000))
def test_each_rival_takes_one_place_and_each_place_one_rival(rivals, runs, seed):
    shares = stats.rank_shares(np.random.default_rng(seed).integers(3, size=(rivals, runs)))
    assert np.allclose([shares.sum(axis=0), shares.sum(axis=1)], 1)


@quick
@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=30))
def test_interquartile_mean_matches_scipy(values):
    expected = scipy.stats.trim_mean(values, 0.25)
    assert stats.interquartile_mean(np.array(values)) == pytest.approx(expected, abs=1e-6)


def test_variance_shares_by_hand():
    a, b, c = np.meshgrid(*[[-1.0, 1.0]] * 3, indexing="ij")
    # Each term is orthogonal to the others, so its variance is its coefficient squared.
    shares = variance_shares(3 * a + b + 2 * a * c + a * b * c, 5, "abc")
    expected = {"a": 9, "b": 1, "c": 0, "a × b": 0, "a × c": 4, "b × c": 0, HIGHER: 1, NOISE: 5}
    assert shares == pytest.approx({name: part / 20 for name, part in expected.items()})


@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=8))
def test_an_interval_at_holms_level_leaves_out_zero_just_when_his_test_rejects(p_values):
    assume(all(abs(p * k - 0.05) > 1e-9 for p in p_values for k in range(1, 9)))
    leaves_out_zero = np.array(p_values) < 1 - stats.holm_levels(p_values)
    assert leaves_out_zero.tolist() == (stats.holm(p_values) < 0.05).tolist()


def test_twins_take_each_place_equally_often():
    scores = np.random.default_rng(0).normal(size=8)
    assert stats.rank_shares(np.array([scores, scores])) == pytest.approx(np.full((2, 2), 0.5))


def test_no_look_comes_twice():
    assert sequential.looks(49) == [20, 25, 31, 39, 49]
