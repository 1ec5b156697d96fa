"""Whether one setting really beats another, and how often."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tdsweep.analysis import sequential, stats
from tdsweep.analysis.settings import SavedSetting
from tdsweep.analysis.winners import Contest, Winner

MARGIN = 0.1  # of the runs' standard deviation, unless confirm=auto was given another


@dataclass(frozen=True)
class Comparison:
    better: SavedSetting
    worse: SavedSetting
    gap: stats.Estimate  # in the metric's units, positive where `better` is better
    p: float
    runs: int
    paired: bool
    identical: bool
    margin: float = 0.0  # in the metric's units
    is_equal: bool = False  # within that margin
    needed: float = math.nan  # about how many runs would settle it

    @property
    def is_clear(self) -> bool:
        return self.p < stats.SIGNIFICANCE


@dataclass(frozen=True)
class Rank:
    setting: SavedSetting
    places: list[float]  # the share of contests in which it comes first, second ...

    @property
    def dips(self) -> float:
        """NaN for an agent that is mostly stuck, whose steadiness is no virtue."""
        is_telling = self.setting.steps_cut_off < 0.5 and self.setting.is_judged_by("final_std")
        return self.setting.score("final_std").mean if is_telling else np.nan

    @property
    def episodes_to_optimal(self) -> float:
        """By when half of all runs have scored the optimum. NaN if fewer ever do."""
        values = self.setting.values
        if "reached_optimal" not in values or values["reached_optimal"].mean() < 0.5:
            return np.nan
        firsts = np.where(values["reached_optimal"] > 0, values["episodes_to_optimal"], np.inf)
        return float(np.quantile(firsts, 0.5, method="inverted_cdf"))


def _shared_runs(a: SavedSetting, b: SavedSetting) -> np.ndarray:
    """The merits [2, run] of the runs that drew from the same streams."""
    ours, theirs = a.by_seed(), b.by_seed()
    sizes = {seed: min(len(ours[seed]), len(theirs[seed])) for seed in ours if seed in theirs}
    pairs = [np.array([ours[seed][:n], theirs[seed][:n]], float) for seed, n in sizes.items()]
    return a.direction * np.concatenate([np.empty((2, 0)), *pairs], axis=1)


def compare(a: SavedSetting, b: SavedSetting, level: float = stats.LEVEL) -> Comparison:
    """A paired t test on the runs that both have; Welch's where they share none."""
    ours, theirs = _shared_runs(a, b)
    paired = len(ours) >= min(2, a.runs, b.runs)
    if not paired:
        ours, theirs = a.merits, b.merits
    if ours.mean() < theirs.mean():
        a, b, ours, theirs = b, a, theirs, ours
    runs = min(len(ours), len(theirs))
    if runs < 2:
        gap, p = stats.MISSING._replace(mean=ours.mean() - theirs.mean()), 1.0
    else:
        gap, p = (stats.paired_test if paired else stats.welch_test)(ours, theirs, level)
    if gap.mean <= 1e-9 * abs(ours.mean()):  # rounding, however steady, is no finding
        gap, p = gap._replace(low=min(gap.low, 0.0)), 1.0
    return Comparison(a, b, gap, p, runs, paired, paired and np.array_equal(ours, theirs))


def _corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    adjusted = stats.holm([comparison.p for comparison in comparisons])
    return [replace(one, p=float(p)) for one, p in zip(comparisons, adjusted, strict=True)]


def _rivals(contest: Contest) -> list[SavedSetting]:
    able = [setting for setting in contest.finalists if setting.can_win]
    return sorted(able, key=lambda setting: -setting.merit)


def compare_algorithms(contest: Contest) -> list[Comparison]:
    """Every pair of winners, the leader's first, with Holm's correction over the pairs."""
    pairs = list(itertools.combinations(_rivals(contest), 2))
    if contest.verdict and contest.is_confirmed and pairs:
        z = sequential.critical(contest.verdict["most_runs"], len(pairs))
        return [_sequential(compare(a, b), contest.verdict["margin"], z) for a, b in pairs]
    levels = stats.holm_levels([compare(a, b).p for a, b in pairs])
    found = _corrected([compare(a, b, level) for (a, b), level in zip(pairs, levels, strict=True)])
    zs = special.ndtri((1 + levels) / 2)
    return [_with_need(one, MARGIN, z) for one, z in zip(found, zs, strict=True)]


def _with_need(one: Comparison, share: float, z: float) -> Comparison:
    if one.runs < 2:
        return one
    variances = [side.merits.var(ddof=1) for side in (one.better, one.worse)]
    gaps = np.subtract(*_shared_runs(one.better, one.worse))
    deviation = gaps.std(ddof=1) if one.paired else math.sqrt(sum(variances))
    margin = sequential.margin_of(one.better.merits, one.worse.merits, share)
    needed = sequential.runs_to_settle(one.gap.mean, deviation, margin, z)
    fewest = sequential.fewest_for_equality(share, z)
    if one.gap.mean < margin / 2:  # then it would end in equality
        needed = max(needed, fewest)
    is_equal = not one.is_clear and one.runs >= fewest and one.gap.high <= margin
    needed = float(f"{max(needed, 1.5 * one.runs):.2g}")
    return replace(one, margin=margin, is_equal=is_equal, needed=needed)


def _sequential(one: Comparison, share: float, z: float) -> Comparison:
    """It has no p-value, so `p` is 0 or 1."""
    if not one.paired or one.runs < 2:
        return one
    one = _with_need(one, share, z)
    ours, theirs = _shared_runs(one.better, one.worse)
    gap, word = sequential.judge(ours, theirs, share, z)
    return replace(one, gap=gap, p=float(word != "better"), is_equal=word == "equal")


def close_seconds(winner: Winner) -> list[SavedSetting]:
    """Its algorithm's other settings that the winner does not clearly beat."""
    others = [s for s in winner.candidates if s is not winner.setting and s.can_win]
    comparisons = _corrected([compare(winner.setting, other) for other in others])
    return [other for other, one in zip(others, comparisons, strict=True) if not one.is_clear]


def chance_of_beating(comparison: Comparison) -> float:
    a, b = comparison.better, comparison.worse
    if comparison.runs < 2:
        return np.nan
    ours, theirs = _shared_runs(a, b)
    return stats.chance_of_beating(a.merits, b.merits, ours - theirs)


def rank(contest: Contest) -> list[Rank]:
    """The winners' places in single runs. It needs a run of another index for each of them."""
    rivals = _rivals(contest)
    runs = min((setting.runs for setting in rivals), default=0)
    if not 2 <= len(rivals) <= runs:
        return []
    shares = stats.rank_shares(np.array([setting.merits[:runs] for setting in rivals]))
    return [Rank(*pair) for pair in zip(rivals, shares.tolist(), strict=True)]
