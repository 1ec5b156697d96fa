"""Performance profiles and the probability of improvement, after Agarwal et al. (2021).

Every environment weighs the same, and the bootstrap weighs a run's index alike in all of them.
"""

from collections.abc import Sequence

import numpy as np

from tdsweep.analysis.stats import LEVEL, Estimate, bootstrap_weights, percentile_interval

Finals = Sequence[np.ndarray]  # for each environment, the scores of its runs


def _below(runs: np.ndarray, values: np.ndarray, side: str) -> np.ndarray:
    """[value, 1 + resample]: the share of the runs below each value; on the right, or at it."""
    order = np.argsort(runs)
    weights = bootstrap_weights(len(runs))[order]
    shares = np.vstack([0 * weights[:1], weights.cumsum(axis=0)])
    return shares[np.searchsorted(runs[order], values, side)]  # type: ignore[call-overload]


def _estimate(shares: np.ndarray, finals: Finals, level: float = LEVEL) -> Estimate:
    return percentile_interval(shares, shares, min(map(len, finals)), level)


def profile(finals: Finals, thresholds: np.ndarray) -> list[Estimate]:
    """The share of runs that score above each threshold."""
    above = [1 - _below(runs, thresholds, "right") for runs in finals]
    return [_estimate(row, finals) for row in np.mean(above, axis=0)]


def improvement(ours: Finals, theirs: Finals, level: float = LEVEL) -> Estimate:
    """The chance that a run of ours beats one of theirs on a random environment. A tie is half."""
    chances = []
    for a, b in zip(ours, theirs, strict=True):
        beaten = (_below(b, a, "left") + _below(b, a, "right")) / 2
        chances.append((beaten * bootstrap_weights(len(a))).sum(axis=0))
    return _estimate(np.mean(chances, axis=0), [*ours, *theirs], level)
