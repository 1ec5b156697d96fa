"""A comparison that may be looked at again and again: repeated confidence intervals.

The looks come at fixed counts of runs. Each interval has the level at which, for normal scores, all
of them together miss the truth no more often than allowed (Pocock 1977; Jennison & Turnbull 1989).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from tdsweep.analysis.stats import SIGNIFICANCE, Estimate, half_width

FIRST_LOOK, GROWTH = 20, 1.25
SPENT = 0.7  # of the significance. The rest is for scores that are not normal


def looks(most: int) -> list[int]:
    count = math.ceil(math.log(most / FIRST_LOOK, GROWTH) - 1e-9)
    return sorted({*(round(FIRST_LOOK * GROWTH**k) for k in range(count)), most})


@cache
def boundary(count: int, significance: float) -> float:
    """The z that a drifting mean crosses at any of so many looks with that chance."""
    from scipy.optimize import brentq  # slow to import, and only confirm=auto needs it

    nodes, weights = np.polynomial.legendre.leggauss(64)
    kept = GROWTH**-0.5  # the correlation of one look with the next

    def crossing(z: float) -> float:
        x, w = z * nodes, z * weights
        step = np.exp(-((x[:, None] - kept * x) ** 2) / (2 * (1 - kept**2)))
        step *= w / math.sqrt(2 * math.pi * (1 - kept**2))
        inside = np.linalg.matrix_power(step, count - 1) @ np.exp(-(x**2) / 2)
        return 1 - w @ inside / math.sqrt(2 * math.pi)

    return brentq(lambda z: crossing(z) - significance, 0.0, 8.0, xtol=1e-8)


def critical(most: int, pairs: int) -> float:
    return boundary(len(looks(most)), SPENT * SIGNIFICANCE / pairs)


def interval(gaps: np.ndarray, z: float) -> Estimate:
    """Student's, with the side of the long tail widened by the skewness (Johnson 1978)."""
    runs, mean, deviation = len(gaps), float(gaps.mean()), float(gaps.std(ddof=1))
    skewness = float(np.mean(((gaps - mean) / deviation) ** 3)) if deviation else 0.0
    error = deviation / math.sqrt(runs)
    half = float(half_width(error, runs - 1, special.erf(z / math.sqrt(2))))
    shift = error * skewness * (2 * z * z + 1) / (6 * math.sqrt(runs))
    return Estimate(mean, mean - half + min(shift, 0), mean + half + max(shift, 0))


class Judgement(NamedTuple):
    gap: Estimate
    word: str  # better, worse, equal, or none yet


def margin_of(ours: np.ndarray, theirs: np.ndarray, share: float) -> float:
    return share * math.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / 2)


def judge(ours: np.ndarray, theirs: np.ndarray, share: float, z: float) -> Judgement:
    """Of paired runs. They are equal within that `share` of their standard deviation."""
    gap, margin = interval(ours - theirs, z), margin_of(ours, theirs, share)
    rounding = 1e-9 * abs(ours.mean())
    if gap.low > rounding or gap.high < -rounding:
        return Judgement(gap, "better" if gap.low > 0 else "worse")
    is_close = max(-gap.low, gap.high) <= margin + rounding
    return Judgement(
        gap, "equal" if is_close and len(ours) >= fewest_for_equality(share, z) else ""
    )


def fewest_for_equality(share: float, z: float) -> int:
    """An outcome of chance p shifts a mean by up to √p deviations, so it must have been seen."""
    return math.ceil(-math.log(special.ndtr(-z)) / share**2)


def runs_to_settle(gap: float, deviation: float, margin: float, z: float) -> float:
    """Roughly, if the gap is as it seems. `deviation` is that of the runs' differences."""
    room = max(abs(gap), margin - abs(gap))
    return ((z + 0.84) * deviation / room) ** 2 if room else math.inf
