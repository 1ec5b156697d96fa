import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from tdsweep.analysis.profiles import improvement, profile


def test_a_profile_weighs_tasks_alike():
    finals = [np.array([0.0, 1.0]), np.array([0.2, 0.5, 0.5, 2.0])]
    shares = [one.mean for one in profile(finals, np.array([-1, 0, 0.5, 2]))]
    assert shares == pytest.approx([1, (1 / 2 + 1) / 2, (1 / 2 + 1 / 4) / 2, 0])


def test_improvement_is_the_mean_of_mann_and_whitneys_statistic():
    rng = np.random.default_rng(0)
    ours, theirs = ([rng.integers(5, size=n) * 1.0 for n in sizes] for sizes in ((9, 30), (14, 7)))
    shares = [
        mannwhitneyu(a, b).statistic / (len(a) * len(b)) for a, b in zip(ours, theirs, strict=True)
    ]
    assert improvement(ours, theirs).mean == pytest.approx(np.mean(shares))


def test_its_interval_covers_the_truth():
    rng, truth = np.random.default_rng(0), 0.7602  # Φ(1 / √2)
    found = [improvement(*(rng.normal(m, size=(3, 40)) for m in (1, 0))) for _ in range(300)]
    assert 0.91 < np.mean([one.low < truth < one.high for one in found]) < 0.98


def test_tasks_that_share_their_luck_are_no_further_evidence():
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        ours, theirs = ([luck[:n] for n in (40, 40, 50, 60)] for luck in rng.normal(size=(2, 60)))
        found.append(improvement(ours, theirs))
    assert np.mean([one.low < 0.5 < one.high for one in found]) > 0.91
