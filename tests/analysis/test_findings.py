"""Winners, confirmations, comparisons, importance and scores across environments."""

from pathlib import Path

import numpy as np
import pytest
import scipy.stats
from synthetic import add, write

from tdsweep.analysis.axes import find_axes
from tdsweep.analysis.comparisons import compare, compare_algorithms
from tdsweep.analysis.environments import across_environments
from tdsweep.analysis.findings import find
from tdsweep.analysis.importance import NOISE, importance
from tdsweep.analysis.loading import load
from tdsweep.analysis.parts import Part
from tdsweep.analysis.settings import group_by, pool
from tdsweep.analysis.winners import hold_contest
from tdsweep.store.entries import Entry


def by_return(part):
    return "mean_return"


def chosen(sweep, *keys):
    return [tuple(part.config[key] for key in keys) for part in sweep.winning_parts()]


@pytest.mark.parametrize(("key", "values"), [("episodes", [10, 40]), ("env.slip", [0.0, 0.2])])
def test_an_easier_task_or_a_longer_budget_never_wins(tmp_path, key, values):
    sweep = write(
        tmp_path, {key: values, "alpha": [0.1, 0.5]}, lambda c: 99 * (c[key] + c["alpha"])
    )
    assert chosen(sweep, key, "alpha") == [(value, 0.5) for value in values]


def test_algorithms_with_different_budgets_are_not_compared(tmp_path):
    sweep = write(tmp_path, [{"algo": "sarsa", "episodes": 10}, {"algo": "dyna_q", "episodes": 40}])
    assert sweep.winning_parts() == []
    assert [finding.comparisons for finding in find(sweep).by_condition] == [[], []]


def test_a_setting_without_a_finite_score_cannot_win(tmp_path):
    scores = {0.1: 10.0, 0.2: np.nan, 0.3: 20.0}
    write(tmp_path, {"alpha": scores}, lambda config: scores[config["alpha"]])
    add(tmp_path, {"alpha": 0.4}, lambda config: 99.0, diverged=np.arange(30) == 3)
    sweep = load(tmp_path)
    assert chosen(sweep, "alpha") == [(0.3,)]
    assert sweep.table.status.tolist() == ["ok", "diverged", "ok", "diverged"]


def test_lower_is_better_where_the_metric_says_so(tmp_path):
    write(tmp_path, {"algo": ["sarsa", "qlearning"], "alpha": [0.1, 0.5]})
    sweep = load(tmp_path, metric="final_std")  # a tenth of the size of the negative return
    (comparison,) = find(sweep).by_condition[0].comparisons
    assert chosen(sweep, "alpha") == [(0.5,), (0.5,)]
    assert comparison.better.algo == "sarsa" and comparison.gap.mean == pytest.approx(1, abs=0.1)


def test_a_stale_confirmation_does_not_confirm_a_new_winner(tmp_path):
    assert write(tmp_path, {"alpha": [0.1, 0.2]}).contests()[0].is_confirmed
    add(tmp_path, {"alpha": 0.5})
    sweep = load(tmp_path)
    assert not sweep.contests()[0].is_confirmed
    add(tmp_path, {"alpha": 0.5, "fresh": True}, section="confirmations")
    sweep.read_extras()
    assert sweep.contests()[0].is_confirmed


def test_all_seeds_of_a_winner_are_confirmed(tmp_path):
    sweep = write(tmp_path, {"alpha": [0.1, 0.5], "seed": [0, 1]})
    assert chosen(sweep, "alpha", "seed") == [(0.5, 0), (0.5, 1)]
    assert sweep.contests()[0].winners[0].fresh.runs == 60


def test_among_equal_settings_the_tuned_score_is_biased_and_the_fresh_one_is_not(tmp_path):
    rows = [{"env.slip": k / 99, "seed": k, "alpha": a / 50} for k in range(25) for a in range(50)]
    winners = [contest.winners[0] for contest in write(tmp_path, rows, lambda c: 0.0).contests()]
    tuned = [winner.setting.score("mean_return").mean for winner in winners]
    fresh = [winner.fresh.score("mean_return").mean for winner in winners]
    error = np.sqrt(2 / 30 / len(winners))
    assert np.mean(tuned) > 5 * error and abs(np.mean(fresh)) < 3 * error


@pytest.mark.parametrize("algorithms", [2, 4])
def test_equal_algorithms_are_rarely_called_different(algorithms):
    rng, trials, alarms = np.random.default_rng(0), 1000, 0
    configs = [{"algo": f"a{k}", "seed": 0} for k in range(algorithms)]
    for _ in range(trials):
        scores = rng.normal(size=30) + rng.normal(size=(algorithms, 30))
        parts = [
            Part(Entry(Path()), "", config, [], {"mean_return": row})
            for config, row in zip(configs, scores, strict=True)
        ]
        contest = hold_contest(list(pool(parts, by_return).values()), lambda s: s)
        alarms += any(one.is_clear for one in compare_algorithms(contest))
    assert 0.02 < alarms / trials < 0.05 + 2 * np.sqrt(0.05 * 0.95 / trials)


def test_algorithms_are_compared_on_their_fresh_paired_runs(tmp_path):
    (finding,) = find(write(tmp_path, {"algo": ["qlearning", "sarsa"]})).by_condition
    a, b = (winner.fresh.values["mean_return"] for winner in finding.contest.winners)
    expected = scipy.stats.ttest_rel(a, b).confidence_interval()
    assert finding.comparisons[0].gap[1:] == pytest.approx(expected)


def test_runs_from_different_seeds_are_not_paired(tmp_path):
    sweep = write(tmp_path, [{"algo": "sarsa", "seed": 1}, {"algo": "qlearning", "seed": 2}])
    assert not find(sweep).by_condition[0].comparisons[0].paired


def test_importance_recovers_planted_effects(tmp_path):
    def truth(config):
        a, e = (1 if config[key] > 0.3 else -1 for key in ("alpha", "epsilon"))
        return 2 * a + e + a * e  # variances 4, 1 and 1, beside the noise's 2

    axes = {"alpha": [0.1, 0.5], "epsilon": [0.1, 0.5], "gamma": [0.9, 1.0], "seeds": [4000]}
    sweep = write(tmp_path, axes, truth, confirm=False)
    shares = importance(sweep.settings, sweep.axes)
    planted = {"alpha": 4 / 8, "epsilon": 1 / 8, "alpha × epsilon": 1 / 8, NOISE: 2 / 8}
    assert shares == pytest.approx(dict.fromkeys(shares, 0) | planted, abs=0.01)
    assert importance(sweep.settings[1:], sweep.axes) == {}


def test_sensitivity_across_environments_by_hand(tmp_path):
    # In each environment half the settings score 0 and half score its unit, so those are the
    # percentiles. `steady` is best at one α everywhere, and `fussy` at another α in each.
    def truth(config):
        unit, wanted = {"cliff": (1e4, 0.1), "windy": (1e6, 0.5)}[config["env"]]
        return unit * (config["alpha"] == (wanted if config["algo"] == "fussy" else 0.1))

    axes = {"env": ["cliff", "windy"], "algo": ["steady", "fussy"], "alpha": [0.1, 0.5]}
    results = {result.algo: result for result in find(write(tmp_path, axes, truth)).environments}
    for algo, gap in (("steady", 0), ("fussy", 0.5)):
        one = results[algo]
        measured = (one.tuned.mean, one.shared, one.sensitivity.mean, one.iqm.mean)
        assert measured == pytest.approx((1, 1 - gap, gap, 1), abs=1e-3)
    assert results["steady"].sensitivity == (0, 0, 0)


@pytest.mark.parametrize("spread", [0, 0.1, 2])
def test_intervals_across_environments_cover_the_truth_also_among_near_ties(spread):
    rng, trials, hits = np.random.default_rng(0), 200, np.zeros(2)
    for _ in range(trials):
        truth = spread * rng.uniform(-1, 1, (3, 8))
        # Another algorithm's steady scores fix the scale, at −10 to 10.
        scores = {"ours": truth[..., None] + rng.normal(size=(3, 8, 100))}
        scores["ruler"] = np.tile([[-10.0], [10.0]], (3, 2, 100))
        parts = [
            Part(Entry(Path()), "", config, [], {"mean_return": scores[algo][env, alpha]})
            for algo in scores
            for env, alpha in np.ndindex(scores[algo].shape[:2])
            for config in [{"algo": algo, "env": f"e{env}", "alpha": alpha, "seed": 0}]
        ]
        settings = list(pool(parts, by_return).values())
        contests = [
            hold_contest(group, lambda s: None) for group in group_by(settings, ["env"]).values()
        ]
        _, ours = across_environments(contests, find_axes(settings))
        tuned, shared = truth.max(axis=1).mean(), truth.mean(axis=0).max()
        hits[0] += ours.tuned.low <= (tuned + 10) / 20 <= ours.tuned.high
        hits[1] += ours.sensitivity.low <= round(tuned - shared, 12) / 20 <= ours.sensitivity.high
    assert min(hits / trials) > 0.95 - 2 * np.sqrt(0.05 * 0.95 / trials)


def test_an_interval_agrees_with_the_corrected_test_beside_it(tmp_path):
    sweep = write(tmp_path, {"algo": list("abcdefgh")}, lambda c: ord(c["algo"]) / 5)
    comparisons = find(sweep).by_condition[0].comparisons
    assert all(one.is_clear == (one.gap.low > 0) for one in comparisons)
    alone = [compare(one.better, one.worse).is_clear for one in comparisons]
    assert 0 < sum(one.is_clear for one in comparisons) < sum(alone)
