"""Statistics on plain arrays. The unit is the run, never the episode."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

LEVEL = 0.95
SIGNIFICANCE = 0.05
FEW_RUNS = 30  # with fewer, intervals can be too narrow
TOLERANCE_SHARE = 0.9
RESAMPLES = 400


class Estimate(NamedTuple):
    """A value and its 95% interval, whose ends are NaN where there is none."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rounded(self.mean)} {self.interval()}".strip()

    def interval(self) -> str:
        if math.isnan(self.low):
            return ""
        return f"[{self.rounded(self.low)}, {self.rounded(self.high)}]"

    def rounded(self, value: float) -> str:
        """`value` to the second digit of the interval's half-width: more would be noise."""
        half = (self.high - self.low) / 2
        if not 1e-6 < half < 1e6 or abs(value) > 1e7:
            return f"{value:.5g}"
        return f"{value:z.{max(0, 1 - math.floor(math.log10(half)))}f}"


MISSING = Estimate(math.nan, math.nan, math.nan)


def half_width(error: ArrayLike, degrees: float, level: float = LEVEL) -> np.ndarray:
    """Half of Student's interval for a standard error; NaN without a degree of freedom."""
    return special.stdtrit(degrees, (1 + level) / 2) * np.asarray(error)


def mean_intervals(values: np.ndarray) -> list[Estimate]:
    """Student's interval for the mean of each row of `values` [row, run]."""
    runs = values.shape[1]
    with np.errstate(all="ignore"):  # diverged runs hold infinities
        mean = values.mean(axis=1, dtype=float)
        mean[~np.isfinite(mean)] = np.nan
        variance = ((values - mean[:, None]) ** 2).sum(axis=1) / (runs - 1)
        half = half_width(np.sqrt(variance / runs), runs - 1)
        return [Estimate(*row) for row in np.stack([mean, mean - half, mean + half], 1).tolist()]


def tolerance_band(values: np.ndarray) -> np.ndarray | None:
    """Ends [2, point] that hold 90% of all runs with 95% confidence, from `values` [run, point].

    The share of any distribution between the r-th lowest and r-th highest of n runs is at least
    p with probability P(Binomial(n, p) <= n - 2r) (Wilks 1941). Under 46 runs no r is enough.
    """
    runs = len(values)
    depths = np.arange(1, runs // 2 + 1)
    depth = np.count_nonzero(special.bdtr(runs - 2 * depths, runs, TOLERANCE_SHARE) >= LEVEL)
    return np.sort(values, axis=0)[[depth - 1, -depth]] if depth else None


def paired_test(a: np.ndarray, b: np.ndarray, level: float = LEVEL) -> tuple[Estimate, float]:
    """The mean of a - b, and the two-sided p-value of its being zero."""
    gaps = a - b
    unit = max(np.abs(gaps).max(), 1)  # or the squares of nearly diverged runs would overflow
    error = unit * math.sqrt((gaps / unit).var(ddof=1) / len(gaps))
    return _t_test(gaps.mean(), error, len(gaps) - 1, level)


def welch_test(a: np.ndarray, b: np.ndarray, level: float = LEVEL) -> tuple[Estimate, float]:
    """The same for runs that share no random streams."""
    va, vb = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    degrees = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1)) if va + vb else 1
    return _t_test(a.mean() - b.mean(), math.sqrt(va + vb), degrees, level)


def _t_test(mean: float, error: float, degrees: float, level: float) -> tuple[Estimate, float]:
    mean, half = float(mean), float(half_width(error, degrees, level))
    p = 2 * special.stdtr(degrees, -abs(mean) / error) if error else mean == 0
    return Estimate(mean, mean - half, mean + half), float(p)


def holm(p_values: Sequence[float]) -> np.ndarray:
    """P-values adjusted so that the chance of any false finding among them is the level."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def holm_levels(p_values: Sequence[float]) -> np.ndarray:
    """The confidence level at which each interval leaves out 0 just when Holm's test rejects.

    The k-th smallest of m p-values is tested at 5% / (m − k + 1), until one is not rejected.
    """
    rejected = np.count_nonzero(holm(p_values) < SIGNIFICANCE)
    places = np.minimum(np.argsort(np.argsort(p_values)), rejected)
    return 1 - SIGNIFICANCE / (len(p_values) - places)


def chance_of_beating(a: np.ndarray, b: np.ndarray, shared: np.ndarray) -> float:
    """The chance that a run of `a` exceeds an independent run of `b`; a tie counts half.

    `shared` holds a - b for the pairs that drew from the same streams, which are left out.
    """
    ordered = np.sort(b)
    wins = (np.searchsorted(ordered, a, "left") + np.searchsorted(ordered, a, "right")).sum() / 2
    return float(wins - (np.sign(shared) + 1).sum() / 2) / (len(a) * len(b) - len(shared))


def rank_shares(scores: np.ndarray) -> np.ndarray:
    """How often each row of `scores` [rival, run] takes each place: [rival, place].

    Runs of one index share their luck, so each contest takes another index from every row.
    Tied rivals share their places evenly.
    """
    rivals, runs = scores.shape
    rng = np.random.default_rng(0)
    rounds = min(runs, max(1, 5000 // runs))
    shifts = np.array([rng.choice(runs, rivals, replace=False) for _ in range(rounds)])
    shifts = np.concatenate([shifts, shifts[:, ::-1]])  # so that twins come out alike
    indices = (shifts.T[:, :, None] + np.arange(runs)).reshape(rivals, -1) % runs
    contests = np.take_along_axis(scores, indices, axis=1)
    ahead = (contests[None] > contests[:, None]).sum(axis=1)
    tied = (contests[None] == contests[:, None]).sum(axis=1)
    shares = [((ahead <= k) & (k < ahead + tied)) / tied for k in range(rivals)]
    return np.mean(shares, axis=2).T


def interquartile_mean(values: np.ndarray) -> float:
    """The mean of the middle half."""
    cut = len(values) // 4
    return float(np.sort(values)[cut : len(values) - cut].mean())


@lru_cache(maxsize=4)
def bootstrap_weights(runs: int) -> np.ndarray:
    """[run, 1 + resample]: the plain mean, then means of the Bayesian bootstrap (Rubin 1981).

    Runs of one index share their streams in every setting and task, and so share their weight.
    """
    weights = np.random.default_rng(0).exponential(size=(runs, 1 + RESAMPLES))
    weights[:, 0] = 1
    return weights / weights.sum(axis=0)


def percentile_interval(
    lows: np.ndarray, highs: np.ndarray, runs: int, level: float = LEVEL
) -> Estimate:
    """Each end from its own [1 + resample], which begins with the value. One run gives none."""
    if runs < 2:
        return MISSING._replace(mean=float(lows[0]))
    low, high = np.quantile(lows[1:], (1 - level) / 2), np.quantile(highs[1:], (1 + level) / 2)
    return Estimate(float(lows[0]), float(low), float(high))
