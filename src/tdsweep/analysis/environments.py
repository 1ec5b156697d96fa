"""Algorithms across environments: tuned performance T, and sensitivity T - C.

After Adkins, Bowling and White (2024). Scores are scaled within each environment so that the 5th
and 95th percentiles over all its settings are 0 and 1. T is the mean over environments of each
one's best setting; C is the best mean that a single setting reaches.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tdsweep.analysis.axes import Axes
from tdsweep.analysis.labels import describe, differing, fixed_in
from tdsweep.analysis.settings import SavedSetting
from tdsweep.analysis.stats import (
    RESAMPLES,
    Estimate,
    bootstrap_weights,
    interquartile_mean,
    percentile_interval,
)
from tdsweep.analysis.winners import Contest, Winner

CLOSE = 3  # standard errors behind the best setting, within which another may be the true best


@dataclass(frozen=True, eq=False)
class Robustness:
    algo: str
    held_at: str  # its fixed values of the keys in which the algorithms differ
    condition: str  # apart from the environment, such as the budget
    environments: int
    runs: int  # of the smallest setting
    tuned: Estimate  # T
    shared: float  # C, or NaN if no setting has a score everywhere
    sensitivity: Estimate  # T - C
    iqm: Estimate  # of the winners' runs in all environments
    setting: str  # the one that gives C
    finals: list[np.ndarray]  # for each environment, the winner's scaled runs
    is_flattered: bool  # whether some of those runs also chose their setting


@dataclass(frozen=True)
class _Scale:
    zero: float
    unit: float

    def runs(self, setting: SavedSetting) -> np.ndarray:
        return (setting.merits - self.zero) / self.unit


def across_environments(contests: Sequence[Contest], axes: Axes) -> list[Robustness]:
    """One result for each condition and each algorithm that has a winner in every environment."""
    results = []
    for label, group in _by_condition(contests, axes).items():
        scaled = [(contest, scale) for contest in group if (scale := _scale(contest))]
        if _several_tasks([contest for contest, _ in scaled], axes):
            everywhere = set.intersection(*(_algorithms(contest) for contest, _ in scaled))
            results += [_robustness(algo, label, scaled, axes) for algo in sorted(everywhere)]
    return sorted(results, key=lambda result: (result.condition, -result.tuned.mean))


def omissions(contests: Sequence[Contest], axes: Axes) -> Iterator[str]:
    """Each environment and algorithm that `across_environments` cannot use, with the reason."""
    for group in _by_condition(contests, axes).values():
        used = [contest for contest in group if _scale(contest)]
        if not _several_tasks(used, axes) or not set.intersection(*map(_algorithms, used)):
            continue
        for contest in group:
            name = describe(contest.settings[0], axes.conditions)
            if contest not in used:
                yield f"{name}, where {contest.metric} tells no settings apart"
            elif absent := set.union(*map(_algorithms, used)) - _algorithms(contest):
                yield f"{', '.join(sorted(absent))}, for want of a score on {name}"


def _task_keys(axes: Axes) -> list[str]:
    return [key for key in axes.columns if key.startswith("env") and key not in axes.parameters]


def _by_condition(contests: Sequence[Contest], axes: Axes) -> dict[str, list[Contest]]:
    task = _task_keys(axes)
    budget = axes.apart_from(task, [key for key in axes.conditions if key not in (*task, "grid")])
    groups = defaultdict(list)
    for contest in contests:
        groups[describe(contest.settings[0], budget)].append(contest)
    return groups


def _several_tasks(contests: Sequence[Contest], axes: Axes) -> bool:
    return len({contest.settings[0].at(_task_keys(axes)) for contest in contests}) > 1


def _algorithms(contest: Contest) -> set[str]:
    return {winner.setting.algo for winner in contest.winners}


def _scale(contest: Contest) -> _Scale | None:
    """None where all settings score the same: such an environment tells nothing apart."""
    merits = [setting.merit for setting in contest.settings if setting.can_win]
    for setting in contest.settings:  # a search's first round stands for its ranges, less its ruins
        if (search := setting.parts[0].search) and search.metric == setting.metric:
            tried = sorted(search.merit(t.scores) for t in search.rounds[0] if t.scores)
            merits += tried[len(tried) // 2 :]
    if not merits:
        return None
    low, high = np.percentile(merits, [5, 95])
    if low == high:
        low, high = min(merits), max(merits)
    return _Scale(low, high - low) if high > low else None


def _robustness(
    algo: str, condition: str, scaled: Sequence[tuple[Contest, _Scale]], axes: Axes
) -> Robustness:
    winners = [
        (next(winner for winner in contest.winners if winner.setting.algo == algo), scale)
        for contest, scale in scaled
    ]
    means = [_means(winner, scale, axes) for winner, scale in winners]
    everywhere = (key for key in means[0] if all(key in one for one in means))
    totals = {key: np.sum([one[key] for one in means], axis=0) for key in everywhere}
    everyone = [setting for contest, _ in scaled for setting in contest.settings]
    own = [setting for setting in everyone if setting.algo == algo]
    tuned = np.mean([_best_of(one.values()) for one in means], axis=0)
    has_choice = totals and len(own) > len(scaled) and not any(s.is_searched for s in everyone)
    shared = _best_of(totals.values()) / len(scaled) if has_choice else tuned * np.nan
    gap = np.maximum(tuned - shared[::-1], 0).round(12)  # its low end takes the high end of C
    finals = [
        scale.runs(w.fresh if w.fresh and w.fresh.can_win else w.setting) for w, scale in winners
    ]
    runs = min(s.runs for winner, _ in winners for s in winner.candidates if s.can_win)
    iqms, values = _iqms(finals), max(totals, key=lambda key: totals[key][0], default=None)
    return Robustness(
        algo=algo,
        held_at=fixed_in(own, differing(everyone, axes.choices)) * (not own[0].is_searched),
        condition=condition,
        environments=len(scaled),
        runs=runs,
        tuned=percentile_interval(tuned[0], tuned[1], runs),
        shared=float(shared[0, 0]),
        sensitivity=percentile_interval(gap[0], gap[1], runs),
        iqm=percentile_interval(iqms, iqms, runs),
        setting=next((describe(s, axes.tuned) for s in own if s.at(axes.tuned) == values), ""),
        finals=finals,
        is_flattered=any(w.is_flattered for w, _ in winners),
    )


def _means(winner: Winner, scale: _Scale, axes: Axes) -> dict[tuple, np.ndarray]:
    """By its tuned values, each candidate's scaled mean [1 + resample]."""
    able = (setting for setting in winner.candidates if setting.can_win)
    return {s.at(axes.tuned): scale.runs(s) @ bootstrap_weights(s.runs) for s in able}


def _best_of(settings: Iterable[np.ndarray]) -> np.ndarray:
    """[end, 1 + resample]: the best mean, then resamples for its interval's low and high end.

    The best of close settings is too high by the luck of the luckiest, which resampling the
    maximum would add a second time. So the low end takes the worst luck among them.
    """
    means = np.array(list(settings))
    best = means[means[:, 0].argmax()]
    behind = best - means
    close = means[behind[:, 0] <= CLOSE * behind[:, 1:].std(axis=1)]
    return np.array([best[0] + (close - close[:, :1]).min(axis=0), best])


def _iqms(finals: Sequence[np.ndarray]) -> np.ndarray:
    """The interquartile mean, then its bootstrap, which draws the same runs in each environment."""
    size = min(map(len, finals))  # so that every environment weighs the same
    runs = np.array([values[:size] for values in finals])
    rng = np.random.default_rng(0)
    draws = (rng.integers(size, size=size) for _ in range(RESAMPLES))
    resampled = (interquartile_mean(runs[:, draw].ravel()) for draw in draws)
    return np.array([interquartile_mean(runs.ravel()), *resampled])
